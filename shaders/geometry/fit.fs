/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Scales into a frame of a given size, keeping the shape.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image",
     "X_REACH": "(exp(abs(log($WIDTH / $HEIGHT * $inputImage.height / $inputImage.width))) - 1) * (max($WIDTH, $HEIGHT) + 3) + 4"},
    {"NAME": "width", "TYPE": "long", "DEFAULT": 1280, "MIN": 1, "MAX": 16384, "X_UNIT": "pixels",
     "DESCRIPTION": "The frame's width."},
    {"NAME": "height", "TYPE": "long", "DEFAULT": 720, "MIN": 1, "MAX": 16384, "X_UNIT": "pixels",
     "DESCRIPTION": "The frame's height."},
    {"NAME": "mode", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 1],
     "LABELS": ["contain", "cover"],
     "DESCRIPTION": "Show all of the picture with bars, or fill the frame and crop."},
    {"NAME": "align", "TYPE": "point2D", "DEFAULT": [0.5, 0.5], "MIN": [0, 0], "MAX": [1, 1],
     "DESCRIPTION": "Where the picture stands in the frame."},
    {"NAME": "background", "TYPE": "color", "DEFAULT": [0, 0, 0, 1],
     "DESCRIPTION": "The color of the bars."},
    {"NAME": "method", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 1, 2, 3, 4],
     "LABELS": ["lanczos", "bicubic", "bilinear", "area", "nearest"],
     "DESCRIPTION": "Lanczos-3 is the sharpest, bicubic is Catmull-Rom, and area averages what a pixel covers."}
  ],
  "X_SIZE": {"WIDTH": "$width", "HEIGHT": "$height"},
  "PASSES": [{"TARGET": "rows", "HEIGHT": "$inputImage.height"}, {"TARGET": "whole"}, {}]
}*/
#include "../common/scale.glsl"

void main() {
  vec2 size = IMG_SIZE(inputImage), frame = IMG_SIZE(whole), ratio = frame / size;
  float zoom = mode == 0 ? min(ratio.x, ratio.y) : max(ratio.x, ratio.y);
  vec2 scaled = max(floor(size * zoom + 0.5), 1.0);
  vec2 at = gl_FragCoord.xy - floor(align * (frame - scaled) + 0.5);
  if (PASSINDEX == 0) {
    gl_FragColor = scale_axis(at.x, size.x, scaled.x);
  } else if (PASSINDEX == 1) {
    bool inside = at == clamp(at, vec2(0.0), scaled);
    gl_FragColor = inside ? settle(scale_axis(at.y, size.y, scaled.y)) : background;
  } else {
    gl_FragColor = IMG_THIS_PIXEL(whole);
  }
}
