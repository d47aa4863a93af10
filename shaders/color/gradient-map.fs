/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Replaces dark, middle and bright tones with three colors.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "shadows", "TYPE": "color", "DEFAULT": [0.08, 0.04, 0.3, 1],
     "DESCRIPTION": "The color for black."},
    {"NAME": "midtones", "TYPE": "color", "DEFAULT": [0.9, 0.25, 0.4, 1],
     "DESCRIPTION": "The color for middle gray."},
    {"NAME": "highlights", "TYPE": "color", "DEFAULT": [1, 0.95, 0.7, 1],
     "DESCRIPTION": "The color for white."},
    {"NAME": "amount", "TYPE": "float", "DEFAULT": 1, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "How much of the effect to apply."}
  ]
}*/
#include "../common/alpha.glsl"
#include "../common/color.glsl"

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  float tone = 2.0 * clamp(luma(pixel.rgb), 0.0, 1.0) - 1.0;
  vec4 mapped = crossfade(midtones, tone < 0.0 ? shadows : highlights, abs(tone));
  gl_FragColor = vec4(mix(pixel.rgb, mapped.rgb, amount * mapped.a), pixel.a);
}
