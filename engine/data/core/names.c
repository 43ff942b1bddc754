#include "data/core/names.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_NAME = 1024 };

static const char *const use_words[USE_COUNT] = {
    [USE_TRAIN] = "train tra trn training trainset traindata xtrain ytrain trainx trainy",
    [USE_VALIDATION] = "val valid validation xval yval xvalid yvalid valx valy",
    [USE_TEST] = "test tes tst testing testset testdata t10k xtest ytest testx testy",
};
static const char FILLERS[] = "set data dataset image images img imgs pictures photos files png jpg jpeg";
static const char LABEL_WORDS[] =
    "label labels target targets y ytrain ytest yval yvalid trainy testy valy idx1";
static const char IMAGE_WORDS[] = "image images img imgs x xtrain xtest xval xvalid trainx testx valx idx3";

/* Lower case, with one space around every word: "trainX.npy" is " train x npy ". */
typedef struct {
    char text[2 * LONGEST_NAME + 3];
} Words;

static Words words_of(const char *name, size_t length) {
    Words words;
    char *end = words.text;
    *end++ = ' ';
    for (size_t i = 0; i < length && i < LONGEST_NAME; i++) {
        const unsigned char letter = name[i];
        const bool in_word = isalnum(letter) || letter >= 0x80;
        const bool hump = i > 0 && isupper(letter) && islower((unsigned char)name[i - 1]);
        if ((hump || !in_word) && end[-1] != ' ')
            *end++ = ' ';
        if (in_word)
            *end++ = (char)tolower(letter);
    }
    if (end[-1] != ' ')
        *end++ = ' ';
    *end = '\0';
    return words;
}

static bool holds_any(const char *name, size_t length, const char *wanted) {
    const Words words = words_of(name, length);
    while (*wanted) {
        const size_t size = strcspn(wanted, " ");
        for (const char *word = words.text + 1; *word; word = strchr(word, ' ') + 1)
            if (*word == *wanted && strncmp(word, wanted, size) == 0 && word[size] == ' ')
                return true;
        wanted += size + (wanted[size] == ' ');
    }
    return false;
}

const char *name_last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

double name_serial(const char *path) {
    double serial = 0;
    bool in_number = false;
    for (const char *letter = name_last_part(path); *letter; letter++) {
        const bool is_digit = isdigit((unsigned char)*letter);
        if (is_digit)
            serial = (in_number ? 10 * serial : 0) + (*letter - '0');
        in_number = is_digit;
    }
    return serial;
}

bool name_has_extension(const char *name, const char *extensions) {
    name = name_last_part(name);
    size_t length = strlen(name);
    length -= length > 3 && strcasecmp(name + length - 3, ".gz") == 0 ? 3 : 0;
    const char *dot = memrchr(name, '.', length);
    return dot && holds_any(dot, (size_t)(name + length - dot), extensions);
}

bool name_has_phrase(const char *name, const char *phrase) {
    const Words words = words_of(name, strlen(name)), wanted = words_of(phrase, strlen(phrase));
    return strstr(words.text, wanted.text);
}

bool name_has_any(const char *name, const char *words) {
    return holds_any(name, strlen(name), words);
}

bool name_ends_in(const char *name, const char *word) {
    const Words words = words_of(name, strlen(name));
    const char *last = memrchr(words.text, ' ', strlen(words.text) - 1);
    return last && name_has_any(last, word);
}

/* The index of the only list with a word in the last part of `path` that has any, or 0. List 0 is unused. */
static int last_meaning(const char *path, const char *const *lists, int count) {
    for (const char *end = path + strlen(path); end > path;) {
        const char *slash = memrchr(path, '/', (size_t)(end - path)), *part = slash ? slash + 1 : path;
        int meaning = 0, found = 0;
        for (int i = count - 1; i > 0; i--)
            if (holds_any(part, (size_t)(end - part), lists[i]) && !found++)
                meaning = i;
        if (found)
            return found == 1 ? meaning : 0;
        end = slash ? slash : path;
    }
    return 0;
}

Use name_use(const char *path) {
    return (Use)last_meaning(path, use_words, USE_COUNT);
}

bool name_says_labels(const char *path) {
    return last_meaning(path, (const char *const[]){NULL, LABEL_WORDS, IMAGE_WORDS}, 3) == 1;
}

/* The word that counts is the last, as in seg_train, unless that is a number or a filler, as in train_set2.
 */
Use folder_use(const char *name, size_t length) {
    const Words words = words_of(name, length);
    for (const char *end = words.text + strlen(words.text) - 1, *word; end > words.text; end = word) {
        word = memrchr(words.text, ' ', (size_t)(end - words.text));
        while (isdigit((unsigned char)end[-1]))
            end--;
        for (Use use = USE_TRAIN; use < USE_COUNT; use++)
            if (holds_any(word, (size_t)(end - word), use_words[use]))
                return use;
        if (end > word + 1 && !holds_any(word, (size_t)(end - word), FILLERS))
            break;
    }
    return USE_UNSTATED;
}

bool folder_is_filler(const char *name, size_t length) {
    return holds_any(name, length, FILLERS) && !strpbrk(words_of(name, length).text + 1, " ")[1];
}
