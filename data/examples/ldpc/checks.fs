/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Each check's messages to its seven bits, in two outputs. The eighth channel is 1 where the check fails.",
  "INPUTS": [
    {"NAME": "totals", "TYPE": "image", "X_FORMAT": "float"},
    {"NAME": "early", "TYPE": "image", "X_FORMAT": "float"},
    {"NAME": "late", "TYPE": "image", "X_FORMAT": "float"},
    {"NAME": "earlyBits", "TYPE": "image", "X_FORMAT": "int"},
    {"NAME": "lateBits", "TYPE": "image", "X_FORMAT": "int"}
  ],
  "X_OUTPUTS": [{"NAME": "lateOut"}],
  "X_REQUIRES": {"$totals.columns == 576": "each row must hold the 576 LLRs of a codeword"},
  "X_SIZE": {"WIDTH": 288}
}*/

// A missing bit is surely zero, and so changes no product.
const float SURE = 60.0;

float totalOf(int bit) {
  return bit < 0 ? SURE : texelFetch(totals, ivec2(max(bit, 0), gl_FragCoord.y), 0).r;
}

vec4 tanhOfHalf(vec4 llr) {
  vec4 odds = exp(clamp(llr, -30.0, 30.0));
  return (odds - 1.0) / (odds + 1.0);
}

vec4 productOfOthers(vec4 t) {
  return t.yxwz * t.zwxy * t.wzyx;
}

vec4 llrOf(vec4 t) {
  t = clamp(t, -0.9999999, 0.9999999);
  return log((1.0 + t) / (1.0 - t));
}

void main() {
  ivec4 i = texelFetch(earlyBits, ivec2(gl_FragCoord.x, 0), 0), j = texelFetch(lateBits, ivec2(gl_FragCoord.x, 0), 0);
  vec4 a = vec4(totalOf(i.x), totalOf(i.y), totalOf(i.z), totalOf(i.w));
  vec4 b = vec4(totalOf(j.x), totalOf(j.y), totalOf(j.z), SURE);
  ivec4 ones = ivec4(lessThan(a, vec4(0.0))) ^ ivec4(lessThan(b, vec4(0.0)));

  a = tanhOfHalf(a - IMG_THIS_PIXEL(early));
  b = tanhOfHalf(b - IMG_THIS_PIXEL(late));
  vec4 restOfA = productOfOthers(a), restOfB = productOfOthers(b);
  gl_FragColor = llrOf(restOfA * restOfB.x * b.x);
  lateOut = vec4(llrOf(restOfB * restOfA.x * a.x).xyz, ones.x ^ ones.y ^ ones.z ^ ones.w);
}
