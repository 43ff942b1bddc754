#include "cli/own_output.h"

#include "base/files.h"

#include <jansson.h>
#include <string.h>

/* A user's files may have the same names, so the content decides. */
static bool holds_record(const char *folder, const char *name) {
    json_auto_t *record = json_load_file(path_join(folder, name).text, 0, NULL);
    return json_is_integer(json_object_get(record, "format")) &&
           json_is_object(json_object_get(record, "settings"));
}

static bool holds_metrics(const char *folder) {
    char line[64] = "";
    FILE *file = fopen(path_join(folder, "metrics.csv").text, "re");
    const bool ours =
        file && fgets(line, sizeof line, file) && strcmp(line, "epoch,split,metric,layer,value\n") == 0;
    if (file)
        fclose(file);
    return ours;
}

bool is_own_output(const char *path, bool is_folder) {
    if (!is_folder)
        return strcmp(basename(path), "dbpc-sheet.png") == 0;
    return holds_record(path, "run.json") || holds_record(path, "study.json") || holds_metrics(path);
}
