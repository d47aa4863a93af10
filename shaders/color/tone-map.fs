/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Rolls off highlights, so that values above 1 fit a display.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "curve", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 1, 2],
     "LABELS": ["filmic", "reinhard", "exponential"],
     "DESCRIPTION": "filmic adds contrast; the others keep the shadows as they are."},
    {"NAME": "stops", "TYPE": "float", "DEFAULT": 0, "MIN": -16, "MAX": 16,
     "DESCRIPTION": "Exposure before the curve."},
    {"NAME": "white", "TYPE": "float", "DEFAULT": 8, "MIN": 0.1, "MAX": 1000,
     "DESCRIPTION": "The linear light that becomes 1."}
  ]
}*/
#include "../common/color.glsl"

// The filmic curve is a sigmoid in stops that keeps 18% gray.
vec3 roll_off(vec3 light) {
  if (curve == 1) return light / (1.0 + light);
  if (curve == 2) return 1.0 - exp(-light);
  vec3 steep = light * sqrt(light);
  return steep / (steep + 0.3479);
}

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  vec3 light = clamp(to_linear(pixel.rgb) * exp2(stops), 0.0, white);
  gl_FragColor = vec4(to_srgb(roll_off(light) / roll_off(vec3(white))), pixel.a);
}
