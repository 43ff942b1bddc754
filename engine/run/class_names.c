#include "run/class_names.h"

#include "run/tasks.h"

json_t *output_names(const json_t *settings, json_t *class_names) {
    Tasks tasks;
    if (!setting_is(settings, "task_outputs", "shared") || !tasks_parse(settings, &tasks, &(Error){0}) ||
        tasks.count == 0)
        return json_incref(class_names);
    json_t *names = json_array();
    for (int output = 0; output < tasks.outputs; output++)
        json_array_append_new(names, json_string(""));
    for (int class = 0; class < MOST_TASK_CLASSES; class ++) {
        if (!tasks.classes[class].task)
            continue;
        json_auto_t *number = json_sprintf("%d", class);
        const json_t *name = json_array_get(class_names, class);
        const int output = tasks.classes[class].output;
        const char *others = json_string_value(json_array_get(names, output));
        json_array_set_new(names, output,
                           json_sprintf("%s%s%s", others, others[0] ? "/" : "",
                                        json_string_value(json_is_string(name) ? name : number)));
    }
    return names;
}
