/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Cuts pixels off the edges. At least one is always left.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image",
     "X_REACH": "max(max($left, abs($inputImage.width - $WIDTH - $left)), max($bottom, abs($inputImage.height - $HEIGHT - $bottom)))"},
    {"NAME": "left", "TYPE": "long", "DEFAULT": 0, "MIN": 0, "MAX": 16384, "X_UNIT": "pixels",
     "DESCRIPTION": "Pixels to cut off the left."},
    {"NAME": "right", "TYPE": "long", "DEFAULT": 0, "MIN": 0, "MAX": 16384, "X_UNIT": "pixels",
     "DESCRIPTION": "Pixels to cut off the right."},
    {"NAME": "top", "TYPE": "long", "DEFAULT": 0, "MIN": 0, "MAX": 16384, "X_UNIT": "pixels",
     "DESCRIPTION": "Pixels to cut off the top."},
    {"NAME": "bottom", "TYPE": "long", "DEFAULT": 0, "MIN": 0, "MAX": 16384, "X_UNIT": "pixels",
     "DESCRIPTION": "Pixels to cut off the bottom."}
  ],
  "X_SIZE": {"WIDTH": "$WIDTH - $left - $right", "HEIGHT": "$HEIGHT - $top - $bottom"}
}*/
#include "../common/math.glsl"

void main() {
  gl_FragColor = FETCH(inputImage, HERE + ivec2(left, bottom));
}
