/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Strengthens muted colors more than vivid ones.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "amount", "TYPE": "float", "DEFAULT": 0.5, "MIN": -1, "MAX": 4,
     "DESCRIPTION": "The saturation that the most muted colors gain."}
  ]
}*/
#include "../common/color.glsl"

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  float vivid = max(pixel.r, max(pixel.g, pixel.b)) - min(pixel.r, min(pixel.g, pixel.b));
  float saturation = 1.0 + amount * (1.0 - min(vivid, 1.0));
  gl_FragColor = vec4(mix(vec3(luma(pixel.rgb)), pixel.rgb, saturation), pixel.a);
}
