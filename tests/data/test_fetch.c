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
static size_t named_classes;
static char real_path[PATH_MAX / 2];
static pid_t server;
static char good_mirror[64], wrong_mirror[64], empty_mirror[64], moved_mirror[64], flaky_mirror[64];
static char slow_mirror[64];

/* Serves the scratch folder, and appends a byte to "requests" for each request. moved/ leads to good/, and
 * flaky/ is good/ after one refusal and one reply that breaks off. slow/ alone serves ranges, and breaks off
 * after a seventh of a file. */
static void answer(int client) {
    static int flaky_requests;
    char request[2048] = "", folder[64] = "", name[256] = "";
    if (read(client, request, sizeof request - 1) <= 0 ||
        sscanf(request, "GET /%63[^/]/%255s", folder, name) != 2)
        return;
    const int flaw = strcmp(folder, "flaky") == 0 ? ++flaky_requests : 0;
    const bool slow = strcmp(folder, "slow") == 0;
    size_t size = 0;
    Error error;
    char *body =
        file_read(path_join(scratch_path(flaw || slow ? "good" : folder), name).text, 1 << 24, &size, &error);
    FILE *log = fopen(scratch_path("requests"), "a"), *reply = fdopen(dup(client), "w");
    fputc('.', log);
    fclose(log);
    const int status = strcmp(folder, "moved") == 0 ? 302 : flaw == 1 ? 503 : body ? 200 : 404;
    const char *range = slow ? strstr(request, "Range: bytes=") : NULL;
    const size_t first = range ? strtoul(strchr(range, '=') + 1, NULL, 10) : 0, left = size - first;
    const size_t most = slow ? size / 7 + 1 : flaw == 2 ? size / 2 : size;
    fprintf(reply, "HTTP/1.0 %d Status\r\nLocation: /good/%s\r\nContent-Length: %zu\r\n",
            range ? 206 : status, name, left);
    if (range)
        fprintf(reply, "Content-Range: bytes %zu-%zu/%zu\r\n", first, size - 1, size);
    fputs("\r\n", reply);
    fwrite(body ? body + first : "", 1, left < most ? left : most, reply);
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
    snprintf(slow_mirror, sizeof slow_mirror, "http://127.0.0.1:%d/slow", ntohs(address.sin_port));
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
    snprintf(real_path, sizeof real_path, "%s", getenv("PATH"));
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
    const bool got = reading_start(&reading, settings, &dataset, error) &&
                     published_read(&reading, set, &dataset, error) &&
                     labels_settle(&reading, &dataset, error);
    named_classes = json_array_size(dataset.class_names);
    reading_end(&reading);
    dataset.shape = dataset.train.shape;
    last_hash = got ? dataset_hash(&dataset) : (Digest){{0}};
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
    assert_int_equal(requests_since_last_asked(), 3 + IDX_FILES); /* the third asks for a range, in vain */
}

static void said_by_getting(const PublishedSet *set, const char *cache, bool succeeds, char said[4096]) {
    Error error = {0};
    const int terminal = dup(STDERR_FILENO);
    FILE *log = fopen(scratch_path("said"), "w+");
    dup2(fileno(log), STDERR_FILENO);
    const bool got = get(set, cache, &error);
    fputs(got ? "" : error.message, stderr);
    dup2(terminal, STDERR_FILENO);
    close(terminal);
    assert_int_equal(got, succeeds);
    rewind(log);
    said[fread(said, 1, 4095, log)] = '\0';
    fclose(log);
}

/* A file takes seven requests, and a command gives up after five. */
static void a_download_shows_progress_and_goes_on_where_it_ended(void **state) {
    (void)state;
    PublishedSet set = toy;
    set.mirrors[0] = slow_mirror;
    for (int i = 1; i < IDX_FILES; i++)
        assert_int_equal(link(sample_path("plain/%s", published_file(&set, i)),
                              sample_path("resumed/toy/%s", published_file(&set, i))),
                         0);
    char said[4096];
    said_by_getting(&set, "resumed", false, said);
    assert_int_equal(requests_since_last_asked(), 5);
    said_by_getting(&set, "resumed", true, said);
    assert_int_equal(requests_since_last_asked(), 2);
    assert_non_null(strstr(said, "resuming"));
    assert_non_null(strstr(said, "100.0%"));
}

/* Packs what published_layouts.py writes, with no regard to order, and compares the two forms. */
static void an_archive_is_the_same_data_as_its_folder(void **state) {
    PublishedSet set = *published_find(*state);
    const char *folder = sample_path("unpacked-%s", set.name), *archive = sample_path("good/%s", set.archive);
    char command[4 * PATH_MAX];
    snprintf(command, sizeof command,
             "PATH='%s'; python3 '%s/tests/data/published_layouts.py' %s '%s' 230 12 && cd '%s' && "
             "python3 -m %s -c '%s' *",
             real_path, DBPC_SOURCE_DIR, set.name, folder, folder,
             strstr(archive, ".zip") ? "zipfile" : "tarfile", archive);
    assert_int_equal(system(command), 0);
    size_t size = 0;
    Error error;
    auto_free char *bytes = file_read(archive, 1 << 24, &size, &error);
    const Digest digest = digest_of(bytes, size);
    set.digests[0] = digest.hex;
    memset(set.mirrors, 0, sizeof set.mirrors);
    set.mirrors[0] = good_mirror;
    assert_true(get(&set, "archives", &error));
    assert_int_equal(requests_since_last_asked(), 1);
    Dataset unpacked = sample_load(folder, "");
    assert_true(unpacked.train.count == 230 && unpacked.test.count == 12);
    assert_int_equal(named_classes, unpacked.classes);
    assert_string_equal(last_hash.hex, unpacked.hash.hex);
    dataset_free(&unpacked);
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
    char said[4096];
    said_by_getting(&set, "nowhere", false, said);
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
        cmocka_unit_test(a_download_shows_progress_and_goes_on_where_it_ended),
        cmocka_unit_test_prestate(an_archive_is_the_same_data_as_its_folder, "cifar100"),
        cmocka_unit_test_prestate(an_archive_is_the_same_data_as_its_folder, "tiny_imagenet"),
        cmocka_unit_test(without_npm_the_mirrors_serve),
        cmocka_unit_test(cifar10_is_fetched_checked_and_read_in_order),
        cmocka_unit_test(failure_says_what_was_tried_and_what_to_do),
        cmocka_unit_test(processes_that_start_together_fetch_once),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
