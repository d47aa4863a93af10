/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Adds up all the elements of each frame, channel by channel.",
  "INPUTS": [{"NAME": "inputImage", "TYPE": "image", "X_FORMAT": "float"}],
  "X_OUTPUTS": [{"NAME": "out", "CHANNELS": "inputImage"}],
  "X_SIZE": {"WIDTH": 1, "HEIGHT": 1},
  "PASSES": [
    {"TARGET": "runs", "FLOAT": true,
     "WIDTH": "min(ceil($inputImage.length / 1024), 64)", "HEIGHT": "ceil($inputImage.length / 65536)"},
    {"TARGET": "groups", "FLOAT": true, "WIDTH": "ceil($inputImage.length / 1048576)", "HEIGHT": 1},
    {"WIDTH": 1, "HEIGHT": 1}
  ]
}*/

vec4 combine(vec4 a, vec4 b) {
  return a + b;
}

#include "../common/fold.glsl"

void main() {
  gl_FragColor = fold();
}
