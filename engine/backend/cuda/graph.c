/* Launches that come again become a CUDA graph, in which each waits only for those whose memory it shares.
 * That changes no bit of a result. */
#include "backend/cuda/gpu.h"

#include <stdlib.h>
#include <string.h>

static dim3 grid_of(const Launch *launch) {
    return (dim3){launch->blocks[0], launch->blocks[1], launch->blocks[2]};
}

static void run_alone(Gpu *gpu, const Launch *launch) {
    if (launch->kernel)
        gpu_check(gpu, cudaLaunchKernel(launch->kernel, grid_of(launch), (dim3){launch->threads, 1, 1},
                                        (void *[]){(void *)launch->job}, 0, gpu->stream));
    else
        gpu_run_cublas(gpu, launch->job);
}

static bool must_follow(const Launch *later, const Launch *earlier) {
    for (unsigned i = 0; i < later->use_count; i++)
        for (unsigned j = 0; j < earlier->use_count; j++)
            if (later->uses[i] == earlier->uses[j] && (later->written >> i | earlier->written >> j) & 1)
                return true;
    return false;
}

static cudaGraphNode_t add_node(Gpu *gpu, cudaGraph_t graph, const Launch *launch,
                                const cudaGraphNode_t *after, int count) {
    cudaGraphNode_t node = NULL;
    if (launch->kernel) {
        const struct cudaKernelNodeParams kernel = {.func = (void *)launch->kernel,
                                                    .gridDim = grid_of(launch),
                                                    .blockDim = {launch->threads, 1, 1},
                                                    .kernelParams = (void *[]){(void *)launch->job}};
        gpu_check(gpu, cudaGraphAddKernelNode(&node, graph, after, count, &kernel));
        const cudaKernelNodeAttrValue urgency = {.priority = (int)launch->patience - MOST_PATIENCE};
        gpu_check(gpu, cudaGraphKernelNodeSetAttribute(node, cudaKernelNodeAttributePriority, &urgency));
        return node;
    }
    cudaGraph_t captured = NULL;
    gpu_check(gpu, cudaStreamBeginCapture(gpu->stream, cudaStreamCaptureModeRelaxed));
    run_alone(gpu, launch);
    gpu_check(gpu, cudaStreamEndCapture(gpu->stream, &captured));
    gpu_check(gpu, cudaGraphAddChildGraphNode(&node, graph, after, count, captured));
    cudaGraphDestroy(captured);
    return node;
}

static void prepare(Gpu *gpu, Graph *graph) {
    const size_t count = graph->count;
    cudaGraph_t plan = NULL;
    cudaGraphNode_t *nodes = allocate(count, sizeof *nodes), *after = allocate(count, sizeof *after);
    bool *follows = allocate(count * count, sizeof(bool)); /* [later, earlier], directly or not */
    gpu_check(gpu, cudaGraphCreate(&plan, 0));
    for (size_t later = 0; later < count; later++) {
        int edges = 0;
        for (size_t earlier = later; earlier-- > 0;)
            if (!follows[later * count + earlier] &&
                must_follow(&graph->launches[later], &graph->launches[earlier])) {
                after[edges++] = nodes[earlier];
                for (size_t i = 0; i < earlier; i++)
                    follows[later * count + i] |= follows[earlier * count + i];
                follows[later * count + earlier] = true;
            }
        nodes[later] = add_node(gpu, plan, &graph->launches[later], edges ? after : NULL, edges);
    }
    gpu_check(gpu,
              cudaGraphInstantiateWithFlags(&graph->ready, plan, cudaGraphInstantiateFlagUseNodePriority));
    cudaGraphDestroy(plan);
    free(follows);
    free(after);
    free(nodes);
}

void graph_forget(Graph *graph) {
    if (graph->ready)
        cudaGraphExecDestroy(graph->ready);
    free(graph->launches);
    *graph = (Graph){0};
}

void graph_run(Gpu *gpu, const Launch *launches, int count) {
    const size_t bytes = count * sizeof(Launch);
    Graph *stalest = gpu->graphs;
    for (Graph *graph = gpu->graphs; graph < gpu->graphs + GRAPHS; graph++) {
        if (graph->count == count && memcmp(graph->launches, launches, bytes) == 0) {
            if (!graph->ready)
                prepare(gpu, graph);
            graph->used = ++gpu->starts;
            gpu_check(gpu, cudaGraphLaunch(graph->ready, gpu->stream));
            return;
        }
        stalest = graph->used < stalest->used ? graph : stalest;
    }
    if (count > 1) {
        graph_forget(stalest);
        *stalest = (Graph){memcpy(allocate(bytes, 1), launches, bytes), count, .used = ++gpu->starts};
    }
    for (int i = 0; i < count; i++)
        run_alone(gpu, &launches[i]);
}
