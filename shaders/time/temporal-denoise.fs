/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Averages frames where nothing moves, which removes noise and keeps detail.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "amount", "TYPE": "float", "DEFAULT": 0.8, "MIN": 0, "MAX": 0.99,
     "DESCRIPTION": "The weight of the past, where the picture is still."},
    {"NAME": "threshold", "TYPE": "float", "DEFAULT": 0.06, "MIN": 0.001, "MAX": 1,
     "DESCRIPTION": "A change above this starts to count as motion, and at twice this wholly does."}
  ],
  "PASSES": [
    {"TARGET": "memory", "PERSISTENT": true},
    {"TARGET": "started", "PERSISTENT": true, "WIDTH": 1, "HEIGHT": 1},
    {}
  ]
}*/
#include "../common/memory.glsl"

vec4 change(int x, int y) {
  ivec2 at = ivec2(isf_FragNormCoord * IMG_SIZE(inputImage)) + ivec2(x, y);
  return premultiply(FETCH(inputImage, at)) - FETCH(memory, HERE + ivec2(x, y));
}

vec4 remember(vec4 now, vec4 past) {
  // Noise cancels out among neighbors, and motion does not.
  vec4 around = change(1, 0) + change(-1, 0) + change(0, 1) + change(0, -1);
  float motion = max(length(now - past + around) / 5.0, length(now - past) / 3.0);
  return mix(now, past, amount * (1.0 - smoothstep(threshold, 2.0 * threshold, motion)));
}

vec4 show(vec4 now, vec4 kept) {
  return unpremultiply(kept);
}
