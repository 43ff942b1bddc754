/* Every set here has its own loopback mirrors and a stand-in for npm, so nothing leaves the machine. */
#include "data/samples.h"

#include "data/known/known.h"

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
static Digest digests[IDX_FILES], last_hash;
static pid_t server;
static char good_mirror[64], wrong_mirror[64], empty_mirror[64], moved_mirror[64], flaky_mirror[64];

/* Serves the scratch folder, and appends a byte to "requests" for each request. moved/ leads to good/, and
 * flaky/ is good/ after one refusal and one reply that breaks off. */
static void answer(int client) {
    static int flaky_requests;
    char request[2048] = "", folder[64] = "", name[256] = "";
    if (read(client, request, sizeof request - 1) <= 0 ||
        sscanf(request, "GET /%63[^/]/%255s", folder, name) != 2)
        return;
    const int flaw = strcmp(folder, "flaky") == 0 ? ++flaky_requests : 0;
    size_t size = 0;
    Error error;
    char *body =
        file_read(path_join(scratch_path(flaw ? "good" : folder), name).text, 1 << 20, &size, &error);
    FILE *log = fopen(scratch_path("requests"), "a"), *reply = fdopen(dup(client), "w");
    fputc('.', log);
    fclose(log);
    const int status = strcmp(folder, "moved") == 0 ? 302 : flaw == 1 ? 503 : body ? 200 : 404;
    fprintf(reply, "HTTP/1.0 %d Status\r\nLocation: /good/%s\r\nContent-Length: %zu\r\n\r\n", status, name,
            size);
    fwrite(body ? body : "", 1, flaw == 2 ? size / 2 : size, reply);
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
    snprintf(moved_mirror, sizeof moved_mirror, "http://127.0.0.1:%d/moved", ntohs(address.sin_port));
    snprintf(flaky_mirror, sizeof flaky_mirror, "http://127.0.0.1:%d/flaky", ntohs(address.sin_port));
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
    const char *files[IDX_FILES], *members[IDX_FILES + 1] = {0};
    Path member_names[IDX_FILES];
    for (int i = 0; i < IDX_FILES; i++) {
        size_t size = 0;
        Error error;
        files[i] = sample_path("plain/%s", published_file(&toy, i));
        char *bytes = file_read(files[i], 1 << 20, &size, &error);
        digests[i] = digest_of(bytes, size);
        toy.digests[i] = digests[i].hex;
        free(bytes);
        sample_gzip(files[i], sample_path("good/%s.gz", published_file(&toy, i)));
        sample_write(sample_path("wrong/%s.gz", published_file(&toy, i)), "<html>", 6);
        member_names[i] = path_join("package/data", published_file(&toy, i));
        members[i] = member_names[i].text;
    }
    sample_archive(sample_path("bin/toy-1.tgz"), members, files);
    chmod(sample_text("bin/npm", "#!/bin/sh\ncase $* in\n*--silent*) exit 1;;\n'pack toy@1 '*) /bin/cp "
                                 "\"$PATH/toy-1.tgz\" \"$4\";;\n*) echo npm says no >&2; exit 1;;\nesac\n"),
          0755);
    assert_int_equal(system(path_join("ln -s \"$(command -v curl)\" ", scratch_path("bin/curl")).text), 0);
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
        reading_start(&reading, settings, &dataset, error) && published_read(&reading, set, &dataset, error);
    reading_end(&reading);
    last_hash = dataset.hash;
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
    assert_int_equal(requests_since_last_asked(), 1 + IDX_FILES);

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

static void redirects_are_followed_and_passing_faults_retried(void **state) {
    (void)state;
    PublishedSet set = toy;
    Error error;
    set.mirrors[0] = moved_mirror;
    assert_true(get(&set, "by-redirect", &error));
    assert_int_equal(requests_since_last_asked(), 2 * IDX_FILES);
    set.mirrors[0] = flaky_mirror;
    assert_true(get(&set, "by-retry", &error));
    assert_int_equal(requests_since_last_asked(), 2 + IDX_FILES);
}

static void without_npm_the_mirrors_serve(void **state) {
    (void)state;
    PublishedSet set = toy;
    set.npm_package = "toy@1";
    set.npm_tarball = "toy-1.tgz";
    set.mirrors[0] = good_mirror;
    Error error;
    assert_int_equal(rename(scratch_path("bin/npm"), scratch_path("bin/gone")), 0);
    assert_true(get(&set, "no-npm", &error));
    assert_int_equal(rename(scratch_path("bin/gone"), scratch_path("bin/npm")), 0);
    assert_int_equal(requests_since_last_asked(), IDX_FILES);
}

/* Laid out as the published archive, whose batches are out of order. */
static void cifar10_is_fetched_checked_and_read_in_order(void **state) {
    (void)state;
    Random random = sample_stream(2);
    Dataset images = sample_dataset(&random, (Shape){3, 32, 32});
    const char *members[8] = {"cifar-10-batches-bin/readme.html"},
               *files[7] = {sample_text("readme", "<html>")};
    Path names[6];
    for (int i = 0; i < 6; i++) {
        const int batch = (2 * i + i / 3) % 6, first = batch ? batch - 1 : 0;
        const Images *split = batch ? &images.train : &images.test;
        snprintf(names[i].text, PATH_MAX,
                 batch ? "cifar-10-batches-bin/data_batch_%d.bin" : "cifar-10-batches-bin/test_batch.bin",
                 batch);
        members[i + 1] = names[i].text;
        FILE *file = fopen(files[i + 1] = sample_path("%s", names[i].text), "wb");
        for (int image = first; image < (batch % 5 ? batch : split->count); image++) {
            fputc(split->labels[image], file);
            fwrite(split->pixels + image * 3072, 1, 3072, file);
        }
        fclose(file);
    }
    sample_archive(sample_path("cifar.tgz"), members, files);
    const char *served = sample_path("good/cifar-10-binary.tar.gz");
    assert_int_equal(rename(sample_path("cifar.tgz"), served), 0);
    PublishedSet set = *published_find("cifar10");
    memset(set.mirrors, 0, sizeof set.mirrors);
    set.mirrors[0] = good_mirror;
    Error error;
    assert_false(get(&set, "cifar", &error));
    assert_non_null(strstr(error.message, "SHA-256 is not that of cifar10's"));
    size_t size = 0;
    char *bytes = file_read(served, 1 << 20, &size, &error);
    const Digest digest = digest_of(bytes, size);
    set.digests[0] = digest.hex;
    free(bytes);
    assert_true(get(&set, "cifar", &error));
    assert_true(get(&set, "cifar", &error));
    assert_string_equal(last_hash.hex, images.hash.hex);
    assert_int_equal(requests_since_last_asked(), 2);
    assert_int_equal(truncate(scratch_path("cifar/cifar10/cifar-10-binary.tar.gz"), (off_t)size - 1), 0);
    assert_false(get(&set, "cifar", &error));
    assert_bad_input(&error, "Remove it");
    dataset_free(&images);
}

static void failure_says_what_was_tried_and_what_to_do(void **state) {
    (void)state;
    PublishedSet set = toy;
    set.npm_package = "absent@1";
    set.npm_tarball = "absent-1.tgz";
    set.mirrors[0] = wrong_mirror;
    set.mirrors[1] = empty_mirror;
    Error error;
    const int terminal = dup(STDERR_FILENO);
    FILE *log = fopen(scratch_path("said"), "w+");
    dup2(fileno(log), STDERR_FILENO);
    const bool got = get(&set, "nowhere", &error);
    fputs(error.message, stderr);
    dup2(terminal, STDERR_FILENO);
    assert_false(got);
    char said[4096] = "";
    rewind(log);
    assert_true(fread(said, 1, sizeof said - 1, log) > 0);
    fclose(log);
    const char *expected[] = {"npm says no", "absent@1: npm failed", "wrong: its SHA-256",
                              "error: 404",  "nowhere/toy",          "DBPC_DATA"};
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        assert_non_null(strstr(said, expected[i]));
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
    assert_int_equal(requests_since_last_asked(), IDX_FILES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_package_comes_before_the_mirrors),
        cmocka_unit_test(a_wrong_mirror_is_passed_over_and_files_are_kept),
        cmocka_unit_test(redirects_are_followed_and_passing_faults_retried),
        cmocka_unit_test(without_npm_the_mirrors_serve),
        cmocka_unit_test(cifar10_is_fetched_checked_and_read_in_order),
        cmocka_unit_test(failure_says_what_was_tried_and_what_to_do),
        cmocka_unit_test(processes_that_start_together_fetch_once),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
