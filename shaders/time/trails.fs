/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Leaves fading trails behind what moves.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "decay", "TYPE": "float", "DEFAULT": 0.9, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "How much of a trail is left after a frame."},
    {"NAME": "mode", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 1, 2],
     "LABELS": ["lighten", "average", "behind"],
     "DESCRIPTION": "Keep what is brightest, blur all motion, or show the past through transparency."}
  ],
  "PASSES": [
    {"TARGET": "memory", "PERSISTENT": true},
    {"TARGET": "started", "PERSISTENT": true, "WIDTH": 1, "HEIGHT": 1},
    {}
  ]
}*/
#include "../common/memory.glsl"

vec4 remember(vec4 now, vec4 past) {
  if (mode == 0) return max(now, decay * past);
  if (mode == 1) return mix(now, past, decay);
  return over(now, decay * past);
}

vec4 show(vec4 now, vec4 kept) {
  return unpremultiply(kept);
}
