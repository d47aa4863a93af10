/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Corrects for the color of the light, keeping the brightness of gray.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "temperature", "TYPE": "float", "DEFAULT": 6500, "MIN": 1500, "MAX": 25000,
     "DESCRIPTION": "Of the scene's light, in kelvins. Higher gives a warmer picture."},
    {"NAME": "tint", "TYPE": "float", "DEFAULT": 0, "MIN": -2, "MAX": 2,
     "DESCRIPTION": "Stops of green to take away. Higher gives a more magenta picture."},
    {"NAME": "neutral", "TYPE": "color", "DEFAULT": [1, 1, 1, 1],
     "DESCRIPTION": "A color of the picture that should be gray."}
  ]
}*/
#include "../common/color.glsl"

// Planck's law at 610, 550 and 465 nanometers, less the factors that cancel.
vec3 glow(float kelvins) {
  return 1.0 / (exp(1.4388e7 / (vec3(610.0, 550.0, 465.0) * kelvins)) - 1.0);
}

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  vec3 gains = glow(6500.0) / glow(temperature) / max(to_linear(neutral.rgb), 1e-4);
  gains.g *= exp2(-tint);
  gl_FragColor = vec4(to_srgb(to_linear(pixel.rgb) * gains / luma(gains)), pixel.a);
}
