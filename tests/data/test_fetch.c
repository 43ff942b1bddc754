/* Every set here has its own loopback mirrors and a stand-in for npm, so nothing leaves the machine. */
#include "data/samples.h"

#include "data/published.h"

#include <arpa/inet.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static Dataset digits;
static PublishedSet toy;
static pid_t server;
static char good_mirror[64], wrong_mirror[64], empty_mirror[64];

/* Serves the scratch folder, and appends a byte to "requests" for each file. */
static void answer(int client) {
    char request[2048] = "", name[256] = "";
    if (read(client, request, sizeof request - 1) <= 0 || sscanf(request, "GET /%255s", name) != 1)
        return;
    size_t size = 0;
    Error error;
    char *body = file_read(scratch_path(name), 1 << 20, &size, &error);
    FILE *log = fopen(scratch_path("requests"), "a"), *reply = fdopen(dup(client), "w");
    fputc('.', log);
    fclose(log);
    fprintf(reply, "HTTP/1.0 %s\r\nContent-Length: %zu\r\n\r\n", body ? "200 OK" : "404 Not Found", size);
    fwrite(body ? body : "", 1, size, reply);
    fclose(reply);
    free(body);
}

static void start_server(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(listener, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(listen(listener, 8), 0);
    assert_int_equal(getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}), 0);
    snprintf(good_mirror, sizeof good_mirror, "http://127.0.0.1:%d/good", ntohs(address.sin_port));
    snprintf(wrong_mirror, sizeof wrong_mirror, "http://127.0.0.1:%d/wrong", ntohs(address.sin_port));
    snprintf(empty_mirror, sizeof empty_mirror, "http://127.0.0.1:%d/empty", ntohs(address.sin_port));
    server = fork();
    if (server == 0)
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    while (server == 0) {
        const int client = accept(listener, NULL, NULL);
        answer(client);
        close(client);
    }
    close(listener);
}

static int set_up(void **state) {
    (void)state;
    Random random = sample_stream(1);
    digits = sample_dataset(&random, (Shape){1, 4, 4});
    sample_idx_folder("plain", &digits);
    toy = (PublishedSet){.name = "toy", .hash = digits.hash};
    const char *files[PUBLISHED_FILES], *members[PUBLISHED_FILES + 1] = {0};
    Path member_names[PUBLISHED_FILES];
    for (int i = 0; i < PUBLISHED_FILES; i++) {
        size_t size = 0;
        Error error;
        files[i] = sample_path("plain/%s", published_names[i]);
        char *bytes = file_read(files[i], 1 << 20, &size, &error);
        toy.digests[i] = digest_of(bytes, size);
        free(bytes);
        sample_gzip(files[i], sample_path("good/%s.gz", published_names[i]));
        sample_write(sample_path("wrong/%s.gz", published_names[i]), "<html>", 6);
        member_names[i] = path_join("package/data", published_names[i]);
        members[i] = member_names[i].text;
    }
    sample_archive(sample_path("bin/toy-1.tgz"), members, files);
    chmod(sample_text("bin/npm",
                      "#!/bin/sh\n[ \"$1 $2\" = 'pack toy@1' ] && /bin/cp \"$PATH/toy-1.tgz\" \"$4\"\n"),
          0755);
    setenv("PATH", scratch_path("bin"), 1);
    setenv("no_proxy", "*", 1);
    unsetenv("DBPC_OFFLINE");
    start_server();
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    kill(server, SIGKILL);
    return waitpid(server, NULL, 0) != server;
}

static long requests_since_last_asked(void) {
    struct stat status = {0};
    stat(scratch_path("requests"), &status);
    unlink(scratch_path("requests"));
    return status.st_size;
}

static bool get(const PublishedSet *set, const char *cache, Error *error) {
    setenv("DBPC_DATA", scratch_path(cache), 1);
    json_auto_t *settings = sample_settings("toy", "");
    Reading reading;
    Dataset dataset = {0};
    const bool got =
        reading_start(&reading, settings, error) && published_read(&reading, set, &dataset, error);
    reading_end(&reading);
    dataset_free(&dataset);
    return got;
}

static void a_package_comes_before_the_mirrors(void **state) {
    (void)state;
    PublishedSet set = toy;
    set.mirrors[0] = good_mirror;
    set.npm_package = "toy@1";
    set.npm_tarball = "toy-1.tgz";
    Error error;
    assert_true(get(&set, "by-npm", &error));
    assert_true(path_exists(scratch_path("by-npm/toy/t10k-labels-idx1-ubyte")));
    set.npm_package = NULL;
    set.debian_folder = scratch_path("good");
    assert_true(get(&set, "by-debian", &error));
    assert_int_equal(requests_since_last_asked(), 0);
}

static void a_wrong_mirror_is_passed_over_and_files_are_kept(void **state) {
    (void)state;
    PublishedSet set = toy;
    set.mirrors[0] = wrong_mirror;
    set.mirrors[1] = good_mirror;
    Error error;
    assert_true(get(&set, "by-mirror", &error));
    assert_true(get(&set, "by-mirror", &error));
    assert_int_equal(requests_since_last_asked(), 1 + PUBLISHED_FILES);

    const char *labels = scratch_path("by-mirror/toy/train-labels-idx1-ubyte");
    FILE *file = fopen(labels, "r+b");
    fseek(file, 8, SEEK_SET);
    fputc(3, file);
    fclose(file);
    assert_false(get(&set, "by-mirror", &error));
    assert_bad_input(&error, labels);
    assert_bad_input(&error, "SHA-256");
    unlink(labels);
    assert_true(get(&set, "by-mirror", &error));
    assert_int_equal(requests_since_last_asked(), 1 + 1);
}

static void failure_says_what_was_tried_and_what_to_do(void **state) {
    (void)state;
    PublishedSet set = toy;
    set.npm_package = "absent@1";
    set.mirrors[0] = wrong_mirror;
    set.mirrors[1] = empty_mirror;
    Error error;
    assert_false(get(&set, "nowhere", &error));
    const char *expected[] = {"absent@1: npm pack failed", "wrong: its SHA-256", "404", "nowhere/toy",
                              "DBPC_DATA"};
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        assert_non_null(strstr(error.message, expected[i]));
    assert_false(path_exists(scratch_path("nowhere/toy/train-images-idx3-ubyte")));
    assert_int_equal(requests_since_last_asked(), 2);

    setenv("DBPC_OFFLINE", "1", 1);
    assert_false(get(&set, "nowhere", &error));
    unsetenv("DBPC_OFFLINE");
    assert_int_equal(requests_since_last_asked(), 0);
}

static void processes_that_start_together_fetch_once(void **state) {
    (void)state;
    PublishedSet set = toy;
    set.mirrors[0] = good_mirror;
    pid_t children[4];
    for (int i = 0; i < 4; i++) {
        Error error;
        children[i] = fork();
        if (children[i] == 0)
            _exit(!get(&set, "shared", &error));
    }
    for (int i = 0; i < 4; i++) {
        int status = -1;
        waitpid(children[i], &status, 0);
        assert_int_equal(status, 0);
    }
    assert_int_equal(requests_since_last_asked(), PUBLISHED_FILES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_package_comes_before_the_mirrors),
        cmocka_unit_test(a_wrong_mirror_is_passed_over_and_files_are_kept),
        cmocka_unit_test(failure_says_what_was_tried_and_what_to_do),
        cmocka_unit_test(processes_that_start_together_fetch_once),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
