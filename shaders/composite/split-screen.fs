/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Shows the picture on one side of a line and a layer on the other, to compare them.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "layer", "TYPE": "image", "DESCRIPTION": "Shown on the right."},
    {"NAME": "position", "TYPE": "float", "DEFAULT": 0.5, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "Where the line is."},
    {"NAME": "angle", "TYPE": "float", "DEFAULT": 0, "MIN": -360, "MAX": 360,
     "DESCRIPTION": "The direction from the picture to the layer, in degrees."},
    {"NAME": "line_width", "TYPE": "float", "DEFAULT": 2, "MIN": 0, "MAX": 200, "X_UNIT": "pixels",
     "DESCRIPTION": "The width of the line."},
    {"NAME": "color", "TYPE": "color", "DEFAULT": [1, 1, 1, 1],
     "DESCRIPTION": "The color of the line."}
  ],
  "PASSES": [
    {"TARGET": "weighted", "WIDTH": "$layer.width", "HEIGHT": "$layer.height", "FLOAT": true},
    {}
  ]
}*/
#include "../common/layered.glsl"

vec4 combine(vec4 below, vec4 above) {
  vec2 way = direction(angle);
  float past = (progress_along(way) - position) * dot(RENDERSIZE, abs(way));
  float line = clamp(0.5 * line_width + 0.5 - abs(past), 0.0, min(line_width, 1.0));
  return over(line * premultiply(color), mix(below, above, clamp(past + 0.5, 0.0, 1.0)));
}
