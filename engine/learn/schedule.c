#include "learn/schedule.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char COSINE[] = "cosine ", SEPARATORS[] = " ,;\t\n";

static bool read_point(const char **cursor, SchedulePoint *point) {
    point->by_cosine = strncmp(*cursor, COSINE, strlen(COSINE)) == 0;
    const char *start = *cursor + (point->by_cosine ? strlen(COSINE) : 0);
    char *colon, *end;
    point->share = strtod(start, &colon);
    if (colon == start || *colon != ':')
        return false;
    point->factor = strtod(colon + 1, &end);
    *cursor = end;
    return end != colon + 1 && strchr(SEPARATORS, *end);
}

bool schedule_read(const char *text, Schedule *schedule, Error *error) {
    schedule->count = 0;
    for (const char *cursor = text; *(cursor += strspn(cursor, SEPARATORS)); schedule->count++) {
        if (schedule->count == MOST_SCHEDULE_POINTS)
            return bad_input(error, "schedule has more than the limit of %d points", MOST_SCHEDULE_POINTS);
        const char *word = cursor;
        SchedulePoint *point = &schedule->points[schedule->count];
        if (!read_point(&cursor, point))
            return bad_input(error,
                             "schedule has no point at '%.20s'; write each as SHARE:FACTOR, as in "
                             "\"0:1 0.1:1.1 cosine 1:0.1\"",
                             word);
        const bool in_order = schedule->count == 0 ? point->share == 0 && !point->by_cosine
                                                   : point->share >= point[-1].share && point->share <= 1;
        if (!in_order)
            return bad_input(error,
                             "schedule has '%.*s', but its shares must start at 0 and rise to at most 1",
                             (int)(cursor - word), word);
        if (!isfinite(point->factor) || point->factor < 0)
            return bad_input(error, "schedule has '%.*s', but a factor must be 0 or more",
                             (int)(cursor - word), word);
    }
    return true;
}

json_t *schedule_convert(const char *text, Error *error) {
    Schedule schedule;
    if (!schedule_read(text, &schedule, error))
        return NULL;
    char *spelt;
    size_t size;
    FILE *stream = open_memstream(&spelt, &size);
    for (const SchedulePoint *point = schedule.points; point < schedule.points + schedule.count; point++)
        fprintf(stream, " %s%.15g:%.15g", point->by_cosine ? COSINE : "", point->share, point->factor);
    fclose(stream);
    json_t *converted = json_string(spelt + 1);
    free(spelt);
    return converted;
}

double schedule_factor(const Schedule *schedule, double share) {
    const SchedulePoint *from = schedule->points, *last = from + schedule->count - 1;
    while (from < last && from[1].share <= share)
        from++;
    if (from == last)
        return last->factor;
    const SchedulePoint *to = from + 1;
    const double way = (share - from->share) / (to->share - from->share);
    return from->factor + (to->factor - from->factor) * (to->by_cosine ? (1 - cos(M_PI * way)) / 2 : way);
}
