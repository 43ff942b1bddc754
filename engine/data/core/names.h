/* What people say with the names of files and folders: x_train, t10k-labels, trainY, val/. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum { USE_UNSTATED, USE_TRAIN, USE_VALIDATION, USE_TEST, USE_COUNT } Use;

const char *name_last_part(const char *path);

/* The last number in a file's own name, or 0. */
double name_serial(const char *path);

/* `extensions` are separated by spaces. Case and a final .gz are ignored. */
bool name_has_extension(const char *name, const char *extensions);

/* Whether the words of `phrase` are in `name`, whole and in order, whatever separates them. */
bool name_has_phrase(const char *name, const char *phrase);

/* Whether any of the space-separated `words` is a word of `name`. */
bool name_has_any(const char *name, const char *words);

/* Whether `word`, in lower case, is the last word of `name`. */
bool name_ends_in(const char *name, const char *word);

/* In a path, the last part that says anything decides. */
Use name_use(const char *path);
bool name_says_labels(const char *path);

/* For a folder, whose whole name must say it: "test" is a split, and "test_tube" a class. */
Use folder_use(const char *name, size_t length);

/* Such as "images", which names neither a split nor a class. */
bool folder_is_filler(const char *name, size_t length);
