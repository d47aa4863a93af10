/* A color grade in libvips, on bytes, which is its fastest way: grade-vips IN OUT STEP...
 * A step is a file with a matrix of 3x3 doubles, or with a table of 256 RGB triples of bytes. */
#include <vips/vips.h>

typedef VipsImage Image;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Image, g_object_unref)

static int look_up(VipsImage *in, VipsImage **out, const char *entries) {
  g_autoptr(Image) table =
      vips_image_new_from_memory_copy(entries, 256 * 3, 256, 1, 3, VIPS_FORMAT_UCHAR);
  return vips_maplut(in, out, table, NULL);
}

static int recombine(VipsImage *in, VipsImage **out, const double *weights) {
  g_autoptr(Image) matrix = vips_image_new_matrix_from_array(3, 3, weights, 9);
  g_autoptr(Image) mixed = NULL;
  return vips_recomb(in, &mixed, matrix, NULL) ||
         vips_linear1(mixed, out, 1, 0.5, "uchar", TRUE, NULL);
}

int main(int argc, char **argv) {
  if (argc < 3 || VIPS_INIT(argv[0]))
    vips_error_exit("usage: %s IN OUT STEP...", argv[0]);
  VipsImage *image = vips_image_new_from_file(argv[1], "access", VIPS_ACCESS_SEQUENTIAL, NULL);
  for (int i = 3; image && i < argc; i++) {
    g_autoptr(Image) before = image;
    g_autofree char *step = NULL;
    gsize bytes = 0;
    if (!g_file_get_contents(argv[i], &step, &bytes, NULL) ||
        (bytes == 9 * sizeof(double) ? recombine(before, &image, (const double *)step)
                                     : look_up(before, &image, step)))
      vips_error_exit("cannot apply %s", argv[i]);
  }
  if (!image || vips_image_write_to_file(image, argv[2], NULL))
    vips_error_exit(NULL);
  g_object_unref(image);
  return 0;
}
