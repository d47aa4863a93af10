/* JSON in and out, with the cases that json-glib alone gets wrong. */
#include "ltn-json.h"
#include "ltn-text.h"

#include <math.h>

static void expect_echo(const char *text, gboolean lenient, const char *wanted) {
  g_autoptr(GError) error = NULL;
  g_autoptr(JsonNode) json = ltn_json_parse(text, &(LtnJsonOptions){.lenient = lenient}, &error);
  g_assert_no_error(error);
  g_autofree char *echo = ltn_json_to_string(json);
  g_assert_cmpstr(echo, ==, wanted);
}

static void expect_refusal(const char *text, int line, const char *words) {
  g_autoptr(GError) error = NULL;
  g_assert_null(ltn_json_parse(text, &(LtnJsonOptions){LTN_IN_FILE("a.json")}, &error));
  g_assert_cmpstr(ltn_error_place(error).file, ==, "a.json");
  g_assert_cmpint(ltn_error_place(error).line, ==, line);
  if (!strstr(error->message, words))
    g_error("expected '%s' in: %s", words, error->message);
}

static void test_values(void) {
  expect_echo("[1.1, -0.25, 1e3, 2E-7, 9007199254740993, 1e30]", FALSE,
              "[1.1, -0.25, 1000, 2e-07, 9007199254740993, 1e+30]");
  expect_echo("[99999999999999999999]", FALSE, "[1e+20]");
  expect_echo("{\"b\":[true,false,null],\"a\":{}}", FALSE,
              "{\"b\": [true, false, null], \"a\": {}}");
  expect_echo("\"\\u00e9\\ud83d\\ude00\\/\\\\\\\"\\n\\u0001\"", FALSE, "\"é😀/\\\\\\\"\\n\\u0001\"");
}

static void test_numbers_read_back(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int i = 0; i < 5000; i++) {
    double number = ldexp(g_rand_double_range(random, -1, 1), g_rand_int_range(random, -200, 200));
    g_autoptr(JsonNode) json = ltn_json_new_numbers(&number, 1);
    g_autofree char *text = ltn_json_to_string(json);
    g_autoptr(JsonNode) again = ltn_json_parse(text, &(LtnJsonOptions){0}, NULL);
    double read = 0;
    g_assert_true(ltn_json_numbers(again, &read, 1));
    g_assert_cmpfloat(read, ==, number);
  }
}

static void test_mistakes(void) {
  expect_refusal("{\"a\": 1,\n \"\\u0061\": 2}", 2, "duplicate key 'a'");
  expect_refusal("[1,\r\n2,\r\n]", 2, "remove the comma");
  expect_refusal("{\n\"a\": 1\n\"b\": 2}", 3, "expected ',' or '}'");
  expect_refusal("{'a': 1}", 1, "double quotes");
  expect_refusal("[\"open\n\"]", 1, "not closed");
  expect_refusal("[\"C:\\clips\"]", 1, "backslash");
  expect_refusal("[\"\\u0000\"]", 1, "escape");
  expect_refusal("[\"\\u1x\"]", 1, "escape");
  expect_refusal("[\"\\u12", 1, "escape");
  expect_refusal("[0x10]", 1, "found 'x10'");
  expect_refusal("[1e999]", 1, "too large");
  expect_refusal("[NaN]", 1, "found 'NaN'");
  expect_refusal("{}\n{}", 2, "nothing more");
  expect_refusal("", 1, "ends early");
  g_autofree char *deep = g_strnfill(100000, '[');
  expect_refusal(deep, 1, "nested more than 64");
}

static void test_lenient(void) {
  expect_echo("{\"a\": [1., .5,], // why\n \"b\": \"x\ny\",}", TRUE,
              "{\"a\": [1, 0.5], \"b\": \"x\\ny\"}");
  expect_echo("\"C:\\u1x\"", TRUE, "\"C:\\\\u1x\"");
  expect_echo("{\"a\": 1, \"b\": 2, \"a\": [3]}", TRUE, "{\"a\": [3], \"b\": 2}");
  g_autoptr(JsonNode) json =
      ltn_json_parse("{\"a\": 1, \"a\": 2}", &(LtnJsonOptions){.lenient = TRUE}, NULL);
  g_autofree char *echo = ltn_json_to_string(json);
  g_assert_cmpstr(echo, ==, "{\"a\": 2}");
}

/* Many of these are alike up to a space, a comma or a bracket, or fall in one place of the table.
 */
static void test_long_text(void) {
  static const char *const forms[] = {"%d",       "%d.5",         "\"%d\"",     "\"a, %d\"",
                                      "\"a]%d\"", "[\"%d\\\"\"]", "{\"k\": %d}"};
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(GString) text = g_string_new("[null");
  for (guint i = 0; i < 50000; i++) {
    g_autofree char *number = g_strdup_printf("%d", g_rand_int_range(random, -3000, 3000));
    g_autoptr(GString) item = g_string_new(forms[g_rand_int_range(random, 0, G_N_ELEMENTS(forms))]);
    g_string_replace(item, "%d", number, 1);
    g_string_append_printf(text, ", %s", item->str);
  }
  g_string_append_c(text, ']');
  expect_echo(text->str, FALSE, text->str);
}

static void test_bounds(void) {
  static const LtnJsonBound bounds[] = {{"few", 2}, {0}};
  const LtnJsonOptions options = {.lenient = TRUE, .bounds = bounds};
  g_autoptr(GError) error = NULL;
  g_autoptr(JsonNode) taken = ltn_json_parse(
      "{\"few\": [[1, 2, 3], 4,], \"many\": [{\"few\": [1, 2, 3]}, 2, 3]}", &options, &error);
  g_assert_no_error(error);
  g_assert_nonnull(taken);
  g_assert_null(ltn_json_parse("{\"few\": [1, 2,\n3, what", &options, &error));
  g_assert_error(error, LTN_ERROR, LTN_ERROR_LIMIT);
  g_assert_cmpint(ltn_error_place(error).line, ==, 2);
}

static void test_count(void) {
  g_assert_cmpuint(ltn_json_count_values("[1, \"a,\\\",[\", // it's \", {\n {}]", 8), ==, 14);
}

static void expect_hint(const char *name, const char *wanted) {
  g_autoptr(GPtrArray) known = g_ptr_array_new();
  g_ptr_array_add(known, (gpointer) "sigma");
  g_ptr_array_add(known, (gpointer) "gaussian-blur");
  g_autofree char *hint = ltn_text_suggest(name, known);
  g_assert_cmpstr(hint, ==, wanted);
}

static void test_suggestions(void) {
  expect_hint("simga", "; did you mean 'sigma'?");
  expect_hint("Gausian_blur", "; did you mean 'gaussian-blur'?");
  expect_hint("blur", "; did you mean 'gaussian-blur'?");
  expect_hint("radius", "; choose from 'sigma', 'gaussian-blur'");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/json/values", test_values);
  g_test_add_func("/json/numbers-read-back", test_numbers_read_back);
  g_test_add_func("/json/mistakes", test_mistakes);
  g_test_add_func("/json/lenient", test_lenient);
  g_test_add_func("/json/long-text", test_long_text);
  g_test_add_func("/json/bounds", test_bounds);
  g_test_add_func("/json/count", test_count);
  g_test_add_func("/json/suggestions", test_suggestions);
  return g_test_run();
}
