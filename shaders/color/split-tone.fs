/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Tints shadows and highlights with two colors, keeping the luma.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "shadows", "TYPE": "color", "DEFAULT": [0, 0.5, 0.6, 1],
     "DESCRIPTION": "The tint of dark tones."},
    {"NAME": "highlights", "TYPE": "color", "DEFAULT": [1, 0.6, 0.2, 1],
     "DESCRIPTION": "The tint of bright tones."},
    {"NAME": "balance", "TYPE": "float", "DEFAULT": 0, "MIN": -1, "MAX": 1,
     "DESCRIPTION": "Higher gives more of the picture the highlights' tint."},
    {"NAME": "amount", "TYPE": "float", "DEFAULT": 0.2, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "How much of the effect to apply."}
  ]
}*/
#include "../common/color.glsl"
#include "../common/math.glsl"

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  float tone = clamp(luma(pixel.rgb), 0.0, 1.0);
  vec3 tint = mix(shadows.rgb, highlights.rgb, soft_step(tone - 0.5 + 0.5 * balance, 0.6));
  // Black and white stay as they are.
  float strength = amount * 4.0 * tone * (1.0 - tone);
  gl_FragColor = vec4(pixel.rgb + strength * (tint - luma(tint)), pixel.a);
}
