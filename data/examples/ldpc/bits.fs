/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Each bit's LLR from the channel, plus the messages of its checks. A solved codeword stays as it is.",
  "INPUTS": [
    {"NAME": "totals", "TYPE": "image", "X_FORMAT": "float"},
    {"NAME": "channel", "TYPE": "image", "X_FORMAT": "float"},
    {"NAME": "early", "TYPE": "image", "X_FORMAT": "float"},
    {"NAME": "late", "TYPE": "image", "X_FORMAT": "float"},
    {"NAME": "solved", "TYPE": "image", "X_FORMAT": "float"},
    {"NAME": "earlyEdges", "TYPE": "image", "X_FORMAT": "int"},
    {"NAME": "lateEdges", "TYPE": "image", "X_FORMAT": "int"}
  ],
  "X_OUTPUTS": [{"NAME": "out", "CHANNELS": 1}]
}*/

float message(int edge) {
  ivec2 at = ivec2(edge >> 3, gl_FragCoord.y);
  vec4 four = (edge & 4) == 0 ? texelFetch(early, at, 0) : texelFetch(late, at, 0);
  return dot(four, vec4(equal(ivec4(edge & 3), ivec4(0, 1, 2, 3))));
}

void main() {
  bool frozen = texelFetch(solved, ivec2(0, gl_FragCoord.y), 0).r != 0.0;
  ivec4 next = texelFetch(earlyEdges, ivec2(gl_FragCoord.x, 0), 0);
  ivec4 rest = texelFetch(lateEdges, ivec2(gl_FragCoord.x, 0), 0);
  float total = frozen ? IMG_THIS_PIXEL(totals).r : IMG_THIS_PIXEL(channel).r;
  for (; !frozen && next.x >= 0; next = ivec4(next.yzw, rest.x), rest = ivec4(rest.yzw, -1))
    total += message(next.x);
  gl_FragColor = vec4(total);
}
