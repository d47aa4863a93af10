/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Paints in flat strokes: each pixel takes the mean of the calmest square that it is a corner of.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_REACH": "2 * $radius"},
    {"NAME": "radius", "TYPE": "long", "DEFAULT": 4, "MIN": 0, "MAX": 64, "X_UNIT": "pixels",
     "DESCRIPTION": "How far the four squares reach."}
  ],
  "PASSES": [
    {"TARGET": "row_means", "FLOAT": true, "WIDTH": "$inputImage.width + $radius",
     "HEIGHT": "$inputImage.height"},
    {"TARGET": "row_squares", "FLOAT": true, "WIDTH": "$inputImage.width + $radius",
     "HEIGHT": "$inputImage.height"},
    {"TARGET": "means", "FLOAT": true, "WIDTH": "$inputImage.width + $radius",
     "HEIGHT": "$inputImage.height + $radius"},
    {"TARGET": "squares", "FLOAT": true, "WIDTH": "$inputImage.width + $radius",
     "HEIGHT": "$inputImage.height + $radius"},
    {}
  ]
}*/
#include "../common/alpha.glsl"
#include "../common/math.glsl"

// The passes average colors and their squares along rows, then along columns. A texel of the
// results stands for the square whose top right corner it is.
vec4 behind(int offset) {
  if (PASSINDEX == 0 || PASSINDEX == 1) {
    vec4 pixel = premultiply(FETCH(inputImage, HERE - ivec2(offset, 0)));
    return PASSINDEX == 0 ? pixel : pixel * pixel;
  } else if (PASSINDEX == 2) {
    return FETCH(row_means, HERE - ivec2(0, offset));
  } else {
    return FETCH(row_squares, HERE - ivec2(0, offset));
  }
}

// Squares that are about as calm share the pixel, so that video does not flicker between them.
vec4 weighted_square(ivec2 corner, inout float total) {
  ivec2 at = ivec2(isf_FragNormCoord * IMG_SIZE(inputImage)) + radius * corner;
  vec4 mean = FETCH(means, at);
  float variance = dot(FETCH(squares, at) - mean * mean, vec4(1.0));
  float weight = pow(max(variance, 0.0) + 1e-4, -4.0);
  total += weight;
  return weight * mean;
}

void main() {
  vec4 sum = vec4(0.0);
  if (PASSINDEX < 4) {
    for (int i = 0; i <= radius; i++)
      sum += behind(i);
    gl_FragColor = sum / float(radius + 1);
  } else {
    float total = 0.0;
    sum += weighted_square(ivec2(0, 0), total);
    sum += weighted_square(ivec2(1, 0), total);
    sum += weighted_square(ivec2(0, 1), total);
    sum += weighted_square(ivec2(1, 1), total);
    gl_FragColor = unpremultiply(sum / total);
  }
}
