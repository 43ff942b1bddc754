/* Settings for a test, written as on a command line but with semicolons: "rule=pc; layers=fc5 fc3". */
#pragma once

#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* A later key wins. */
__attribute__((format(printf, 1, 2))) static inline json_t *settings_from(const char *format, ...) {
    char text[2048], *rest = NULL;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    json_t *settings = json_object();
    for (char *pair = strtok_r(text, ";", &rest); pair; pair = strtok_r(NULL, ";", &rest)) {
        char *equals = strchr(pair, '=');
        if (!equals)
            continue;
        *equals = '\0';
        json_object_set_new(settings, pair + strspn(pair, " "), json_string(equals + 1));
    }
    return settings;
}
