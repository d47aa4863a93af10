/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Sends rings of waves out from a point.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image",
     "X_REACH": "$edge == 2 ? $WIDTH + $HEIGHT : $amplitude"},
    {"NAME": "amplitude", "TYPE": "float", "DEFAULT": 4, "MIN": 0, "MAX": 500, "X_UNIT": "pixels",
     "DESCRIPTION": "How far pixels move."},
    {"NAME": "wavelength", "TYPE": "float", "DEFAULT": 48, "MIN": 1, "MAX": 4000,
     "X_UNIT": "pixels", "DESCRIPTION": "The distance between rings."},
    {"NAME": "speed", "TYPE": "float", "DEFAULT": 1, "MIN": -30, "MAX": 30,
     "DESCRIPTION": "Rings a second."},
    {"NAME": "center", "TYPE": "point2D", "DEFAULT": [0.5, 0.5], "MIN": [-1, -1], "MAX": [2, 2],
     "DESCRIPTION": "Where they start."},
    {"NAME": "edge", "TYPE": "long", "DEFAULT": 3, "VALUES": [0, 1, 2, 3],
     "LABELS": ["transparent", "clamp", "repeat", "mirror"],
     "DESCRIPTION": "What lies beyond the picture's edges."}
  ],
  "PASSES": [{"TARGET": "weighted"}, {}]
}*/
#include "../common/edge.glsl"
#include "../common/weighted.glsl"

vec4 draw() {
  vec2 away = gl_FragCoord.xy - center * RENDERSIZE;
  float wave = sin(TURN * (length(away) / wavelength - fract(speed * TIME)));
  // The waves grow over their first ring, which keeps the center whole.
  vec2 shift = amplitude * wave * away / max(length(away), wavelength);
  return sample_with_edge(gl_FragCoord.xy + shift, 1.0);
}
