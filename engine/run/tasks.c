#include "run/tasks.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool read_class(const char **cursor, long *label) {
    char *end;
    if (!isdigit((unsigned char)**cursor))
        return false;
    *label = strtol(*cursor, &end, 10);
    *cursor = end;
    return *label < MOST_TASK_CLASSES;
}

/* "3" or "0-4" */
static bool read_range(const char **cursor, long *first, long *last) {
    if (!read_class(cursor, first))
        return false;
    *last = *first;
    if (**cursor != '-')
        return true;
    ++*cursor;
    return read_class(cursor, last) && *last >= *first;
}

static bool read_task(const char **cursor, bool shared, Tasks *tasks, Error *error) {
    if (++tasks->count > MOST_TASKS)
        return bad_input(error, "tasks: the limit is %d tasks", MOST_TASKS);
    for (int place = 0;; *cursor += strspn(*cursor, ", ")) {
        long label, last;
        if (!read_range(cursor, &label, &last) || !strchr(", ", **cursor))
            return bad_input(
                error, "tasks must list each task's classes, below %d, as in \"0-4 5-9\" or \"0,2 1,3\"",
                MOST_TASK_CLASSES);
        for (; label <= last; label++, place++) {
            if (tasks->classes[label].task)
                return bad_input(error, "tasks has class %ld twice", label);
            const int output = shared ? place : (int)label;
            tasks->classes[label].task = (short)tasks->count;
            tasks->classes[label].output = (short)output;
            tasks->outputs = output < tasks->outputs ? tasks->outputs : output + 1;
        }
        if (**cursor != ',')
            return true;
    }
}

bool tasks_parse(const json_t *settings, Tasks *tasks, Error *error) {
    *tasks = (Tasks){0};
    for (const char *cursor = setting_text(settings, "tasks"); *(cursor += strspn(cursor, " "));)
        if (!read_task(&cursor, setting_is(settings, "task_outputs", "shared"), tasks, error))
            return false;
    return tasks->count != 1 ||
           bad_input(error, "tasks needs at least two, with a space between them, as in \"0-4 5-9\"");
}

/* A number that no image has would take a shared output, and push its task's classes to others. */
static bool check_shared_outputs(const Tasks *tasks, const bool *present, int classes, Error *error) {
    for (int gap = 0; gap < classes; gap++)
        for (int label = 0; !present[gap] && label < classes; label++) {
            const bool same_task = present[label] && tasks->classes[label].task == tasks->classes[gap].task;
            if (same_task && tasks->classes[label].output > tasks->classes[gap].output)
                return bad_input(error,
                                 "tasks has %d, which is no image's label; with task_outputs = shared, list "
                                 "only the classes that exist",
                                 gap);
        }
    return true;
}

bool tasks_check(const Tasks *tasks, const json_t *settings, const Dataset *data, Error *error) {
    const int epochs = (int)setting_integer(settings, "epochs"), classes = data->classes;
    if (!tasks->count)
        return true;
    auto_free bool *present = dataset_classes_present(data);
    for (int label = 0; label < classes; label++)
        if (present[label] && (label >= MOST_TASK_CLASSES || !tasks->classes[label].task))
            return bad_input(error, "tasks leaves out class %d; give every class to one task", label);
    if (epochs == 0)
        return true;
    for (int label = classes; label < MOST_TASK_CLASSES; label++)
        if (tasks->classes[label].task)
            return bad_input(error, "tasks has class %d, but the labels go up to %d", label, classes - 1);
    if (setting_is(settings, "task_outputs", "shared") &&
        !check_shared_outputs(tasks, present, classes, error))
        return false;
    const long long turn = setting_integer(settings, "task_epochs");
    return (tasks->count - 1) * (turn ? turn : 1) < epochs ||
           bad_input(error, "epochs = %d ends before the last of the %d tasks has had its turn", epochs,
                     tasks->count);
}

int tasks_in_epoch(const Tasks *tasks, const json_t *settings, int epoch) {
    const long long turn = setting_integer(settings, "task_epochs");
    return 1 + (int)(turn ? (epoch - 1) / turn % tasks->count
                          : (long long)(epoch - 1) * tasks->count / setting_integer(settings, "epochs"));
}
