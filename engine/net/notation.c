#include "net/notation.h"

#include "base/memory.h"
#include "net/word.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char SPACES[] = " \t\r\n,", WORD_ENDS[] = " \t\r\n,()|*";

typedef struct {
    const char *cursor;
    Architecture *architecture;
    Activation hidden;
    int capacity;
    int latest;  /* the node whose result comes next */
    bool open;   /* that node's layer has not had its f yet */
    bool at_f;   /* the last word was `f`, which ended a layer that pooling or `norm` may yet join */
    bool had_f;  /* they did, so the open layer needs no f at its end */
    int blocks;  /* how many the cursor is inside: there, a layer's end is not a link's */
    int nesting; /* of blocks, brackets and repetitions */
    Error *error;
} Reader;

static bool read_sequence(Reader *reader);
static bool read_item(Reader *reader);

static char next_mark(Reader *reader) {
    return *(reader->cursor += strspn(reader->cursor, SPACES));
}

static bool take_mark(Reader *reader, char mark) {
    const bool there = next_mark(reader) == mark;
    reader->cursor += there;
    return there;
}

static Node *latest_node(const Reader *reader) {
    return &reader->architecture->nodes[reader->latest];
}

static void end_layer(Reader *reader, Activation activation) {
    if (!reader->open)
        return;
    latest_node(reader)->activation = activation;
    reader->open = reader->had_f = false;
    reader->architecture->layers += reader->blocks == 0;
}

static void reopen_layer(Reader *reader) {
    reader->open = reader->had_f = true;
    reader->architecture->layers -= reader->blocks == 0;
}

/* Without inputs of its own, the node reads the latest. */
static bool append(Reader *reader, Node node) {
    Architecture *architecture = reader->architecture;
    if (architecture->layers > MAX_LINKS)
        return bad_input(reader->error, "the limit is %d links", MAX_LINKS);
    if (architecture->node_count == MAX_NODES)
        return bad_input(reader->error, "the limit is %d operations", MAX_NODES);
    if (node.inputs == 0)
        node.in[node.inputs++] = reader->latest;
    node.link = architecture->layers;
    node.flat = architecture->nodes[node.in[0]].flat;
    if (node.flat && node.op->needs_maps)
        return bad_input(reader->error,
                         "'%s' cannot follow a dense layer or avg, which have no rows and columns",
                         node.word);
    node.flat |= node.op->flattens;
    if (architecture->node_count == reader->capacity)
        architecture->nodes = reallocate(architecture->nodes, reader->capacity *= 2, sizeof node);
    architecture->nodes[reader->latest = architecture->node_count++] = node;
    return true;
}

static bool close_bracket(Reader *reader) {
    if (take_mark(reader, ')'))
        return true;
    return bad_input(reader->error,
                     *reader->cursor ? "'|' belongs inside add(...) or cat(...)" : "a ')' is missing");
}

/* A branch that is empty is the block's input. */
static bool add_branch(Reader *reader, Node *merge, int start) {
    if (merge->inputs == MAX_INPUTS)
        return bad_input(reader->error, "'%s' has more than the limit of %d branches", merge->word,
                         MAX_INPUTS);
    for (int i = 0; i < merge->inputs; i++)
        if (merge->in[i] == reader->latest)
            return bad_input(reader->error, "'%s' has nothing in more than one branch", merge->word);
    merge->in[merge->inputs++] = reader->latest;
    reader->latest = start;
    reader->open = reader->at_f = reader->had_f = false;
    return true;
}

static void note_skip(const Reader *reader, const Node *merge, int start) {
    Node *nodes = reader->architecture->nodes;
    bool skips = false;
    for (int i = 0; i < merge->inputs; i++)
        skips |= merge->in[i] == start && strcasecmp(merge->word, "cat") != 0;
    for (int i = 0; skips && i < merge->inputs; i++)
        nodes[merge->in[i]].residual |= merge->in[i] != start;
    reader->architecture->skips += skips;
}

/* Each branch's last f is put off until they are merged. */
static bool read_block(Reader *reader, Node merge) {
    if (!take_mark(reader, '('))
        return bad_input(reader->error, "'%s' needs its layers in brackets, as in res(fc100)", merge.word);
    const int start = reader->latest;
    reader->blocks++;
    do
        if (!read_sequence(reader) || !add_branch(reader, &merge, start))
            return false;
    while (take_mark(reader, '|'));
    reader->blocks--;
    if (!close_bracket(reader))
        return false;
    if (merge.inputs == 1 && merge.in[0] == start)
        return bad_input(reader->error, "'%s' has nothing in its brackets", merge.word);
    if (strcasecmp(merge.word, "res") == 0 && !add_branch(reader, &merge, start))
        return false;
    note_skip(reader, &merge, start);
    reader->latest = merge.in[0];
    reader->open = true;

    /* A lone branch needs no node to merge it, if its last one can take the block's f. */
    const Node *last = latest_node(reader);
    return (merge.inputs == 1 && last->activation == ACTIVATION_LINEAR) || append(reader, merge);
}

static bool read_operation(Reader *reader, Node node) {
    if (!word_read(&node, reader->error))
        return false;
    const Place place = node.op->place;
    const bool is_f = node.activation == ACTIVATION_OF_SETTING, follows_f = reader->at_f;
    reader->at_f = is_f && reader->open;
    if (is_f)
        node.activation = reader->hidden;
    if (place == PLACE_ENDS && reader->open) {
        end_layer(reader, node.activation);
        return true;
    }
    if (place != PLACE_JOINS)
        end_layer(reader, reader->had_f ? ACTIVATION_LINEAR : reader->hidden);
    if (place == PLACE_MERGES)
        return read_block(reader, node);
    if (reader->open && node.op->takes_bias)
        latest_node(reader)->unbiased = true;
    if (place == PLACE_JOINS && follows_f)
        reopen_layer(reader);
    reader->open |= place == PLACE_BEGINS;
    return append(reader, node);
}

static bool read_repeated(Reader *reader, const char *count) {
    const long times = count[strspn(count, "0123456789")] ? 0 : strtol(count, NULL, 10);
    if (times < 1 || times > MAX_LINKS)
        return bad_input(reader->error, "'%s*' needs a count from 1 to %d", count, MAX_LINKS);
    const char *item = reader->cursor;
    for (long i = 0; i < times; i++) {
        reader->cursor = item;
        if (!read_item(reader))
            return false;
    }
    return true;
}

static bool read_unlimited(Reader *reader) {
    if (take_mark(reader, '('))
        return next_mark(reader) == ')' ? bad_input(reader->error, "there is nothing in '()'")
                                        : read_sequence(reader) && close_bracket(reader);
    Node node = {.activation = ACTIVATION_LINEAR};
    const size_t length = strcspn(reader->cursor, WORD_ENDS);
    if (length == 0)
        return bad_input(reader->error, "'*' needs a count before it and a layer after it, as in 3*fc100");
    if (length >= sizeof node.word)
        return bad_input(reader->error, "a word of %zu bytes is not a layer", length);
    memcpy(node.word, reader->cursor, length);
    reader->cursor += length;
    return take_mark(reader, '*') ? read_repeated(reader, node.word) : read_operation(reader, node);
}

/* A word, a block, a sequence in brackets, or a repetition of one of these. */
static bool read_item(Reader *reader) {
    if (reader->nesting++ > MAX_NESTING)
        return bad_input(reader->error, "brackets and repetitions nest deeper than the limit of %d",
                         MAX_NESTING);
    const bool read = read_unlimited(reader);
    reader->nesting--;
    return read;
}

static bool read_sequence(Reader *reader) {
    while (!strchr(")|", next_mark(reader)))
        if (!read_item(reader))
            return false;
    return true;
}

bool notation_read(const char *text, Activation hidden, Architecture *architecture, Error *error) {
    Reader reader = {text, architecture, hidden, .capacity = 16, .error = error};
    architecture->nodes = allocate(reader.capacity, sizeof(Node));
    architecture->nodes[0] = (Node){.word = "image", .activation = ACTIVATION_LINEAR};
    architecture->layers = architecture->node_count = 1;
    if (!read_sequence(&reader))
        return false;
    if (*reader.cursor)
        return bad_input(error, "a '%c' stands outside any brackets", *reader.cursor);
    if (!reader.open)
        return bad_input(error,
                         "the last word must belong to a last layer, such as fc10, and `output` names its f");
    end_layer(&reader, ACTIVATION_LINEAR);
    return true;
}
