/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Flattens brightness into a few bands and keeps the colors, as in drawn animation.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "levels", "TYPE": "long", "DEFAULT": 6, "MIN": 2, "MAX": 64,
     "DESCRIPTION": "How many bands there are from black to white."},
    {"NAME": "softness", "TYPE": "float", "DEFAULT": 0.3, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "The part of a band over which it turns into the next."}
  ]
}*/
#include "../common/color.glsl"
#include "../common/math.glsl"

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  float steps = float(levels - 1), tone = luma(pixel.rgb) * steps;
  float banded = floor(tone) + soft_step(fract(tone) - 0.5, softness);
  gl_FragColor = vec4(pixel.rgb + (banded - tone) / steps, pixel.a);
}
