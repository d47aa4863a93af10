/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Adds a border.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image",
     "X_REACH": "max(max($left, abs($WIDTH - $inputImage.width - $left)), max($bottom, abs($HEIGHT - $inputImage.height - $bottom)))"},
    {"NAME": "left", "TYPE": "long", "DEFAULT": 0, "MIN": 0, "MAX": 16384, "X_UNIT": "pixels",
     "DESCRIPTION": "Pixels to add on the left."},
    {"NAME": "right", "TYPE": "long", "DEFAULT": 0, "MIN": 0, "MAX": 16384, "X_UNIT": "pixels",
     "DESCRIPTION": "Pixels to add on the right."},
    {"NAME": "top", "TYPE": "long", "DEFAULT": 0, "MIN": 0, "MAX": 16384, "X_UNIT": "pixels",
     "DESCRIPTION": "Pixels to add on the top."},
    {"NAME": "bottom", "TYPE": "long", "DEFAULT": 0, "MIN": 0, "MAX": 16384, "X_UNIT": "pixels",
     "DESCRIPTION": "Pixels to add on the bottom."},
    {"NAME": "color", "TYPE": "color", "DEFAULT": [0, 0, 0, 1],
     "DESCRIPTION": "The color of the border."}
  ],
  "X_SIZE": {"WIDTH": "$WIDTH + $left + $right", "HEIGHT": "$HEIGHT + $top + $bottom"}
}*/
#include "../common/math.glsl"

void main() {
  ivec2 at = HERE - ivec2(left, bottom);
  bool inside = at == clamp(at, ivec2(0), ivec2(IMG_SIZE(inputImage)) - 1);
  gl_FragColor = inside ? FETCH(inputImage, at) : color;
}
