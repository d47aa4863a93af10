/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Lights the picture as a relief, in which bright parts stand out.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_FILTER": "nearest"},
    {"NAME": "angle", "TYPE": "float", "DEFAULT": 135, "MIN": -360, "MAX": 360,
     "DESCRIPTION": "Where the light comes from, in degrees."},
    {"NAME": "depth", "TYPE": "float", "DEFAULT": 2, "MIN": 0, "MAX": 32,
     "DESCRIPTION": "Multiplies the slopes."},
    {"NAME": "keep_color", "TYPE": "bool", "DEFAULT": false,
     "DESCRIPTION": "Light the picture's own colors instead of gray."}
  ]
}*/
#include "../common/color.glsl"
#include "../common/gradient.glsl"
#include "../common/math.glsl"

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  vec3 dx, dy;
  sobel(1.0, dx, dy);
  float light = -depth * dot(vec2(luma(dx), luma(dy)), direction(angle)) / 8.0;
  gl_FragColor = vec4((keep_color ? pixel.rgb : vec3(0.5)) + light, pixel.a);
}
