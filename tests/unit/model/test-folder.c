/* Measuring and removing folders. */
#include "ltn-folder.h"

#include <glib/gstdio.h>
#include <pthread.h>
#include <unistd.h>

enum {
  BLOCK = 4096,
  LEVELS = 1500,
};

static void test_links_are_not_followed(void) {
  g_autofree char *top = g_dir_make_tmp(NULL, NULL), *kept = g_dir_make_tmp(NULL, NULL);
  g_autofree char *file = g_build_filename(kept, "file", NULL);
  g_autofree char *link = g_build_filename(top, "link", NULL);
  g_autofree char *bytes = g_malloc0(10000);
  g_assert_true(g_file_set_contents(file, bytes, 10000, NULL));
  g_assert_cmpint(symlink(kept, link), ==, 0);
  g_assert_cmpint(ltn_folder_size(top), ==, 2L * BLOCK);
  ltn_folder_remove(top);
  g_assert_false(g_file_test(top, G_FILE_TEST_EXISTS));
  g_assert_cmpint(ltn_folder_size(top), ==, 0);
  g_assert_cmpint(ltn_folder_size(kept), ==, BLOCK + 10000);
  ltn_folder_remove(file);
  g_assert_cmpint(g_rmdir(kept), ==, 0);
}

static void *measure_and_remove(void *top) {
  g_assert_cmpint(ltn_folder_size(top), ==, (LEVELS + 1L) * BLOCK);
  ltn_folder_remove(top);
  return NULL;
}

static void test_depth_takes_no_stack(void) {
  g_autofree char *top = g_dir_make_tmp(NULL, NULL);
  g_autoptr(GString) path = g_string_new(top);
  for (guint i = 0; i < LEVELS; i++)
    g_assert_cmpint(g_mkdir(g_string_append(path, "/a")->str, 0700), ==, 0);
  pthread_attr_t small;
  pthread_t thread;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 128 << 10);
  g_assert_cmpint(pthread_create(&thread, &small, measure_and_remove, top), ==, 0);
  pthread_join(thread, NULL);
  pthread_attr_destroy(&small);
  g_assert_false(g_file_test(top, G_FILE_TEST_EXISTS));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/folder/links-are-not-followed", test_links_are_not_followed);
  g_test_add_func("/folder/depth-takes-no-stack", test_depth_takes_no_stack);
  return g_test_run();
}
