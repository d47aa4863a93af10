/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Turns colors around the color wheel, and makes them stronger or weaker.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "hue", "TYPE": "float", "DEFAULT": 0, "MIN": -360, "MAX": 360,
     "DESCRIPTION": "Degrees; 120 turns red to green."},
    {"NAME": "saturation", "TYPE": "float", "DEFAULT": 1, "MIN": 0, "MAX": 8,
     "DESCRIPTION": "0 gives gray, and 1 changes nothing."}
  ]
}*/
#include "../common/color.glsl"
#include "../common/math.glsl"

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  vec3 axis = vec3(sqrt(1.0 / 3.0)), gray = axis * dot(axis, pixel.rgb);
  vec2 by = direction(hue);
  vec3 color = gray + (pixel.rgb - gray) * by.x + cross(axis, pixel.rgb) * by.y;
  gl_FragColor = vec4(mix(vec3(luma(color)), color, saturation), pixel.a);
}
