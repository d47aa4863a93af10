/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Smears toward a center, or around it.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image",
     "X_REACH": "($WIDTH + $HEIGHT) * (max(abs($center.x - 0.5), abs($center.y - 0.5)) + 0.5) * ($zoom + abs($angle) / 57) / 2"},
    {"NAME": "zoom", "TYPE": "float", "DEFAULT": 0.15, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "The length of the smear, as a part of the distance to the center."},
    {"NAME": "angle", "TYPE": "float", "DEFAULT": 0, "MIN": -360, "MAX": 360,
     "DESCRIPTION": "The degrees of the smear around the center."},
    {"NAME": "center", "TYPE": "point2D", "DEFAULT": [0.5, 0.5], "MIN": [-1, -1], "MAX": [2, 2],
     "DESCRIPTION": "The point that stays sharp."}
  ],
  "PASSES": [{"TARGET": "weighted"}, {}]
}*/
#include "../common/weighted.glsl"

vec4 draw() {
  vec2 pivot = center * RENDERSIZE, away = gl_FragCoord.xy - pivot;
  float smear = length(away) * length(vec2(zoom, radians(angle)));
  float count = clamp(ceil(smear), 1.0, 256.0);
  vec2 advance = direction(angle / count);
  away = turn(away, direction(angle * (0.5 / count - 0.5)));
  vec4 sum = vec4(0.0);
  for (float i = 0.5; i < count; i++) {
    sum += IMG_PIXEL(weighted, pivot + away * (1.0 + zoom * (i / count - 0.5)));
    away = turn(away, advance);
  }
  return sum / count;
}
