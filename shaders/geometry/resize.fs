/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Scales to a new size, without aliasing.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_REACH": 3},
    {"NAME": "width", "TYPE": "long", "DEFAULT": 0, "MIN": 0, "MAX": 16384, "X_UNIT": "pixels",
     "DESCRIPTION": "The new width. 0 keeps the shape."},
    {"NAME": "height", "TYPE": "long", "DEFAULT": 0, "MIN": 0, "MAX": 16384, "X_UNIT": "pixels",
     "DESCRIPTION": "The new height. 0 keeps the shape."},
    {"NAME": "scale", "TYPE": "float", "DEFAULT": 1, "MIN": 0.001, "MAX": 64,
     "DESCRIPTION": "Multiplies the size, when width and height are both 0."},
    {"NAME": "method", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 1, 2, 3, 4],
     "LABELS": ["lanczos", "bicubic", "bilinear", "area", "nearest"],
     "DESCRIPTION": "Lanczos-3 is the sharpest, bicubic is Catmull-Rom, and area averages what a pixel covers."}
  ],
  "X_SIZE": {"WIDTH": "$width ? $width : round($WIDTH * ($height ? $height / $HEIGHT : $scale))",
             "HEIGHT": "$height ? $height : round($HEIGHT * ($width ? $width / $WIDTH : $scale))"},
  "PASSES": [{"TARGET": "rows", "HEIGHT": "$inputImage.height"}, {}]
}*/
#include "../common/scale.glsl"

void main() {
  vec2 size = IMG_SIZE(inputImage);
  if (PASSINDEX == 0)
    gl_FragColor = scale_axis(gl_FragCoord.x, size.x, RENDERSIZE.x);
  else
    gl_FragColor = settle(scale_axis(gl_FragCoord.y, size.y, RENDERSIZE.y));
}
