/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Grades shadows, midtones and highlights, each with a level and a color.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "lift", "TYPE": "float", "DEFAULT": 0, "MIN": -1, "MAX": 1,
     "DESCRIPTION": "Raises black, and leaves white."},
    {"NAME": "gamma", "TYPE": "float", "DEFAULT": 1, "MIN": 0.1, "MAX": 10,
     "DESCRIPTION": "Above 1, brightens the middle."},
    {"NAME": "gain", "TYPE": "float", "DEFAULT": 1, "MIN": 0, "MAX": 16,
     "DESCRIPTION": "Multiplies every value."},
    {"NAME": "lift_color", "TYPE": "color", "DEFAULT": [0.5, 0.5, 0.5, 1],
     "DESCRIPTION": "Tints shadows: its difference from 0.5 is added to lift."},
    {"NAME": "gamma_color", "TYPE": "color", "DEFAULT": [0.5, 0.5, 0.5, 1],
     "DESCRIPTION": "Tints midtones: twice this multiplies gamma."},
    {"NAME": "gain_color", "TYPE": "color", "DEFAULT": [0.5, 0.5, 0.5, 1],
     "DESCRIPTION": "Tints highlights: twice this multiplies gain."}
  ]
}*/
#include "../common/color.glsl"

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  vec3 lifted = pixel.rgb + (lift + lift_color.rgb - 0.5) * (1.0 - pixel.rgb);
  vec3 power = 1.0 / max(2.0 * gamma * gamma_color.rgb, 0.01);
  gl_FragColor = vec4(signed_pow(2.0 * gain * gain_color.rgb * lifted, power), pixel.a);
}
