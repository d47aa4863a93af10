/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Learns what a fixed camera sees, and keeps only what differs from it.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "rate", "TYPE": "float", "DEFAULT": 0.02, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "How much of each frame joins the background. 0 keeps the first frame."},
    {"NAME": "threshold", "TYPE": "float", "DEFAULT": 0.15, "MIN": 0, "MAX": 2,
     "DESCRIPTION": "The distance from the background's color that is half opaque."},
    {"NAME": "softness", "TYPE": "float", "DEFAULT": 0.1, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "The range of distance over which it turns opaque."},
    {"NAME": "result", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 1, 2],
     "LABELS": ["foreground", "mask", "background"],
     "DESCRIPTION": "A cutout, its matte in white on black, or what was learned."}
  ],
  "PASSES": [
    {"TARGET": "memory", "PERSISTENT": true},
    {"TARGET": "started", "PERSISTENT": true, "WIDTH": 1, "HEIGHT": 1},
    {}
  ]
}*/
#include "../common/memory.glsl"

vec4 remember(vec4 now, vec4 past) {
  return mix(past, now, rate);
}

vec4 show(vec4 now, vec4 kept) {
  float moved = soft_step(distance(now, kept) - threshold, softness);
  if (result == 1) return vec4(vec3(moved), 1.0);
  return unpremultiply(result == 0 ? moved * now : kept);
}
