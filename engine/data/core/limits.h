/* What data may ask for. docs/data.md states each of these. */
#pragma once

static const long long LARGEST_FILE = 1LL << 38;

enum {
    MOST_IMAGES = 100000000,
    LONGEST_SIDE = 4096,
    LONGEST_PICTURE_SIDE = 16384, /* of a PNG or JPEG file, before it is scaled */
    LARGEST_LABEL = 65535,
    LONGEST_CELL = 4096,
    MOST_COLUMNS = 1 << 22,
    MOST_TITLE_ROWS = 100,
    DEEPEST_FOLDER = 8,
    MOST_FOLDER_ENTRIES = 5000000,
    MOST_DATA_FILES = 1000, /* other than pictures */
    MEMORY_SHARE = 3,       /* images may fill one part in this many: reading and training need the rest */
};
