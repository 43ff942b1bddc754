/* "native.processes": other programs, always started afresh and never through a shell. */
#include "lua/binding.h"

#include "base/clock.h"
#include "base/machine.h"
#include "lua/offer.h"
#include "lua/stop.h"
#include "run/config.h"
#include "run/description.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 100, SIGNAL_STATUS = 128 };

/* The words stay alive in the list at index 1. */
static char **check_words(lua_State *lua) {
    const lua_Integer count = luaL_len(lua, 1);
    const char **words = lua_newuserdatauv(lua, (count + 1) * sizeof *words, 0);
    for (lua_Integer i = 0; i < count; i++) {
        luaL_argcheck(lua, lua_geti(lua, 1, i + 1) == LUA_TSTRING, 1, "every word must be text");
        words[i] = lua_tostring(lua, -1);
        lua_pop(lua, 1);
    }
    words[count] = NULL;
    return (char **)words;
}

static int cannot_start(lua_State *lua, const char *program, int cause) {
    Error error = {0};
    error_set(&error, ERROR_FAILURE, "cannot start %s: %s", program,
              cause == ENOENT ? "it is not installed, or not on PATH" : strerror(cause));
    return raise_error(lua, &error);
}

static int exit_status(int state) {
    return WIFEXITED(state) ? WEXITSTATUS(state) : SIGNAL_STATUS + WTERMSIG(state);
}

/* execute(words) -> exit status, and all that the program printed */
static int execute(lua_State *lua) {
    char **words = check_words(lua);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return cannot_start(lua, words[0], errno);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    pid_t child;
    const int cause = posix_spawnp(&child, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    luaL_Buffer output;
    luaL_buffinit(lua, &output);
    char block[4096];
    for (ssize_t size; (size = read(ends[0], block, sizeof block)) > 0;)
        luaL_addlstring(&output, block, size);
    close(ends[0]);
    luaL_pushresult(&output);
    int state = 0;
    if (cause != 0 || waitpid(child, &state, 0) < 0)
        return cannot_start(lua, words[0], cause ? cause : errno);
    lua_pushinteger(lua, exit_status(state));
    lua_insert(lua, -2);
    return 2;
}

typedef struct {
    pid_t id; /* 0 once it has ended */
    int socket;
} Worker;

static Worker *check_worker(lua_State *lua, int index) {
    return luaL_checkudata(lua, index, "worker");
}

/* worker:send(line). If the worker has died, `wait` tells of it. */
static int send_line(lua_State *lua) {
    const Worker *worker = check_worker(lua, 1);
    lua_pushliteral(lua, "\n");
    lua_concat(lua, 2);
    size_t size;
    const char *line = lua_tolstring(lua, 2, &size);
    for (ssize_t sent; size > 0 && (sent = send(worker->socket, line, size, MSG_NOSIGNAL)) > 0; size -= sent)
        line += sent;
    return 0;
}

/* worker:stop(): asks it to stop at a checkpoint */
static int stop_worker(lua_State *lua) {
    const Worker *worker = check_worker(lua, 1);
    if (worker->id)
        kill(worker->id, SIGTERM);
    return 0;
}

/* worker:offer(threads); see offer.h */
static int offer_to_worker(lua_State *lua) {
    const Worker *worker = check_worker(lua, 1);
    if (worker->id)
        offer_threads(worker->id, (int)luaL_checkinteger(lua, 2));
    return 0;
}

/* worker:finish() -> its exit status, once it has found that no further job comes */
static int finish_worker(lua_State *lua) {
    Worker *worker = check_worker(lua, 1);
    int state = 0;
    if (worker->id) {
        close(worker->socket);
        waitpid(worker->id, &state, 0);
    }
    worker->id = 0;
    lua_pushinteger(lua, exit_status(state));
    return 1;
}

/* start_worker() -> a `dbpc worker`. It is this very program, even if its file has been rebuilt since. */
static int start_worker(lua_State *lua) {
    Worker *worker = lua_newuserdatauv(lua, sizeof *worker, 0);
    luaL_setmetatable(lua, "worker");
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return cannot_start(lua, "a worker", errno);
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    char *const words[] = {"dbpc", "worker", NULL};
    const int cause = posix_spawn(&worker->id, "/proc/self/exe", &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    worker->socket = ends[0];
    if (cause == 0)
        return 1;
    close(ends[0]);
    return cannot_start(lua, "a worker", cause);
}

/* wait(workers) -> the place in that list of the next to end its job, and how: "done", "busy" if
 * another process had begun that run, or "failed". Gives nothing on a request to stop. */
static int wait_for_worker(lua_State *lua) {
    const int count = (int)luaL_len(lua, 1);
    struct pollfd *sockets = lua_newuserdatauv(lua, count * sizeof *sockets, 0);
    for (int i = 0; i < count; i++) {
        lua_geti(lua, 1, i + 1);
        sockets[i] = (struct pollfd){.fd = check_worker(lua, -1)->socket, .events = POLLIN};
        lua_pop(lua, 1);
    }
    while (!stop_requested()) {
        const int ready = poll(sockets, count, POLL_MILLISECONDS);
        for (int i = 0; ready > 0 && i < count; i++)
            if (sockets[i].revents) {
                char answer;
                lua_pushinteger(lua, i + 1);
                lua_pushstring(lua, read(sockets[i].fd, &answer, 1) != 1 ? "failed"
                                    : answer                             ? "busy"
                                                                         : "done");
                return 2;
            }
    }
    return 0;
}

/* listen(on) -> whether a stop has been requested; see stop.h */
static int listen_for_stop(lua_State *lua) {
    stop_listen(lua_toboolean(lua, 1));
    lua_pushboolean(lua, stop_requested());
    return 1;
}

/* cores() -> how many this process may use */
static int cores(lua_State *lua) {
    lua_pushinteger(lua, machine_cores());
    return 1;
}

/* memory() -> the bytes that this process may use */
static int memory(lua_State *lua) {
    lua_pushnumber(lua, (double)machine_memory());
    return 1;
}

/* memory_for(given, description) -> the bytes that a worker needs for such a run and its data */
static int memory_for(lua_State *lua) {
    const json_t *settings = check_settings(lua, 1, NULL);
    Error error = {0};
    Dataset data;
    RunPlan plan;
    if (!description_read(check_json(lua, 2), &data, &error))
        return raise_error(lua, &error);
    const bool planned = config_plan(settings, &data, &plan, &error);
    const int margins = 2 * (int)setting_integer(settings, "data_trim");
    const Shape whole = {data.shape.channels, data.shape.height + margins, data.shape.width + margins};
    const double untrimmed = margins ? data.train.count * (double)shape_size(whole) : 0;
    const double pixels =
        ((double)data.train.count + data.test.count) * (double)shape_size(data.shape) + untrimmed;
    dataset_free(&data);
    if (!planned)
        return raise_error(lua, &error);
    lua_pushnumber(lua, plan.bytes + pixels);
    return 1;
}

/* clock() -> seconds since some moment */
static int read_clock(lua_State *lua) {
    lua_pushnumber(lua, clock_seconds());
    return 1;
}

int open_processes(lua_State *lua) {
    static const luaL_Reg methods[] = {{"send", send_line},
                                       {"stop", stop_worker},
                                       {"offer", offer_to_worker},
                                       {"finish", finish_worker},
                                       {NULL, NULL}};
    static const luaL_Reg functions[] = {{"execute", execute},
                                         {"start_worker", start_worker},
                                         {"wait", wait_for_worker},
                                         {"listen", listen_for_stop},
                                         {"cores", cores},
                                         {"memory", memory},
                                         {"memory_for", memory_for},
                                         {"clock", read_clock},
                                         {NULL, NULL}};
    signal(SIGCHLD, SIG_DFL); /* had our parent left it ignored, exit statuses would be lost */
    luaL_newmetatable(lua, "worker");
    luaL_newlib(lua, methods);
    lua_setfield(lua, -2, "__index");
    luaL_newlib(lua, functions);
    return 1;
}
