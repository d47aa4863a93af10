/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Mirrors one wedge of the picture all around a center.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "segments", "TYPE": "long", "DEFAULT": 6, "MIN": 1, "MAX": 64,
     "DESCRIPTION": "How many times the mirrored pair of wedges repeats."},
    {"NAME": "angle", "TYPE": "float", "DEFAULT": 0, "MIN": -360, "MAX": 360,
     "DESCRIPTION": "Where the wedge starts in the picture, in degrees."},
    {"NAME": "spin", "TYPE": "float", "DEFAULT": 0, "MIN": -360, "MAX": 360,
     "DESCRIPTION": "Degrees a second that are added to the angle."},
    {"NAME": "center", "TYPE": "point2D", "DEFAULT": [0.5, 0.5], "MIN": [-1, -1], "MAX": [2, 2],
     "DESCRIPTION": "The point of the picture that comes to the middle."}
  ],
  "PASSES": [{"TARGET": "weighted", "X_WRAP": "mirror"}, {}]
}*/
#include "../common/weighted.glsl"

vec4 draw() {
  vec2 away = gl_FragCoord.xy - 0.5 * RENDERSIZE;
  float wedge = TURN / float(segments);
  float bearing = away == vec2(0.0) ? 0.0 : atan(away.y, away.x);
  float folded = abs(mod(bearing + 0.5 * wedge, wedge) - 0.5 * wedge);
  vec2 way = direction(degrees(folded) + mod(angle + spin * TIME, 360.0));
  return IMG_PIXEL(weighted, center * RENDERSIZE + length(away) * way);
}
