/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Films one column of pixels and scrolls it away to the left, as a photo finish does.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "position", "TYPE": "float", "DEFAULT": 0.5, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "Where the column is."},
    {"NAME": "speed", "TYPE": "long", "DEFAULT": 2, "MIN": 1, "MAX": 256, "X_UNIT": "pixels",
     "DESCRIPTION": "The pixels that it scrolls in a frame."}
  ],
  "PASSES": [
    {"TARGET": "memory", "PERSISTENT": true},
    {"TARGET": "started", "PERSISTENT": true, "WIDTH": 1, "HEIGHT": 1},
    {}
  ]
}*/
#include "../common/memory.glsl"

vec4 remember(vec4 now, vec4 past) {
  int slit = int(position * RENDERSIZE.x);
  if (HERE.x >= slit) return now;
  ivec2 from = HERE + ivec2(speed, 0);
  return from.x < slit ? FETCH(memory, from) : premultiply(FETCH(inputImage, ivec2(slit, HERE.y)));
}

vec4 show(vec4 now, vec4 kept) {
  return unpremultiply(kept);
}
