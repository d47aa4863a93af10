/* Choosing and listing the modes of cameras that offer many, as fake ones cannot. */
#include "ltn-camera-mode.h"

/* As over USB 2: large pictures are fast only as MJPEG. */
static const char webcam[] =
    "video/x-raw,format=YUY2,width=1920,height=1080,framerate=5/1;"
    "video/x-raw,format=YUY2,width=1280,height=720,framerate={10/1,15/2};"
    "video/x-raw,format=YUY2,width=640,height=480,framerate={30/1,30/1,15/1};"
    "video/x-raw,format=GRAY8,width=640,height=360,framerate=30/1;"
    "video/x-h264,width=3840,height=2160,framerate=30/1;"
    "video/x-raw(memory:DMABuf),format=NV12,width=3840,height=2160;"
    "image/jpeg,width=1920,height=1080,framerate=30000/1001;"
    "image/jpeg,width=1280,height=720,framerate={60/1,30/1};"
    "image/jpeg,width=640,height=480,framerate=30/1";
static const char scaler[] =
    "video/x-raw,format={NV12,YUY2},width=[16,1920,2],height=[16,1080,2],framerate=[1/1,60/1]";

static void expect_lines(GstCaps *caps, const char *expected) {
  g_auto(GStrv) lines = ltn_camera_mode_describe(caps);
  g_autofree char *text = g_strjoinv("; ", lines);
  g_assert_cmpstr(text, ==, expected);
}

static void expect_choice(const char *offer, int width, int height, int rate,
                          const char *expected) {
  g_autoptr(GstCaps) offered = gst_caps_from_string(offer);
  g_autoptr(GstCaps) mode =
      ltn_camera_mode_choose(offered, &(LtnCameraWish){{width, height}, {rate, 1}});
  g_assert_true(gst_caps_is_fixed(mode));
  g_assert_true(gst_caps_can_intersect(mode, offered));
  expect_lines(mode, expected);
}

static void test_least_that_meets(void) {
  expect_choice(webcam, 1280, 720, 30, "MJPEG 1280x720 at 30");
  expect_choice(webcam, 1280, 720, 50, "MJPEG 1280x720 at 60");
  expect_choice(webcam, 1280, 720, 10, "YUY2 1280x720 at 10");
  expect_choice(webcam, 1600, 900, 30, "MJPEG 1920x1080 at 29.97");
  expect_choice(webcam, 320, 240, 30, "YUY2 640x480 at 30");
  expect_choice(scaler, 800, 600, 25, "NV12 800x600 at 25");
}

static void test_nearest(void) {
  expect_choice(webcam, 3840, 2160, 30, "MJPEG 1920x1080 at 29.97");
  expect_choice(webcam, 1280, 720, 120, "MJPEG 1280x720 at 60");
  expect_choice(scaler, 3840, 2160, 120, "NV12 1920x1080 at 60");
  expect_choice("video/x-raw,format=GRAY8,width=64,height=48,framerate=0/1", 640, 480, 30,
                "GRAY8 64x48 at any rate");
}

static void test_unreadable(void) {
  g_autoptr(GstCaps) offered =
      gst_caps_from_string("video/x-bayer,format=rggb,width=64,height=48;video/"
                           "x-raw,format=NONSENSE,width=64,height=48");
  g_assert_null(ltn_camera_mode_choose(offered, &(LtnCameraWish){{64, 48}, {30, 1}}));
  expect_lines(offered, "");
}

static void test_listing(void) {
  g_autoptr(GstCaps) fixed = gst_caps_from_string(webcam), ranged = gst_caps_from_string(scaler);
  expect_lines(fixed, "YUY2 1920x1080 at 5; YUY2 1280x720 at 10, 7.5; YUY2 640x480 at 30, 15; "
                      "GRAY8 640x360 at 30; MJPEG 1920x1080 at 29.97; MJPEG 1280x720 at 60, 30; "
                      "MJPEG 640x480 at 30");
  expect_lines(ranged, "NV12 up to 1920x1080 at up to 60; YUY2 up to 1920x1080 at up to 60");
}

int main(int argc, char **argv) {
  gst_init(NULL, NULL);
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/camera-modes/least-that-meets", test_least_that_meets);
  g_test_add_func("/camera-modes/nearest", test_nearest);
  g_test_add_func("/camera-modes/unreadable", test_unreadable);
  g_test_add_func("/camera-modes/listing", test_listing);
  return g_test_run();
}
