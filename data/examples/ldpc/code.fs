/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Expands the base matrix into the bits of each check and the edges of each bit, with -1 for none.",
  "INPUTS": [
    {"NAME": "base", "TYPE": "image", "X_FORMAT": "int",
     "DESCRIPTION": "The shift of each block for a block size of 96, or -1 for a block of zeros.",
     "DEFAULT": [
       [-1, 94, 73, -1, -1, -1, -1, -1, 55, 83, -1, -1,  7,  0, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1],
       [-1, 27, -1, -1, -1, 22, 79,  9, -1, -1, -1, 12, -1,  0,  0, -1, -1, -1, -1, -1, -1, -1, -1, -1],
       [-1, -1, -1, 24, 22, 81, -1, 33, -1, -1, -1,  0, -1, -1,  0,  0, -1, -1, -1, -1, -1, -1, -1, -1],
       [61, -1, 47, -1, -1, -1, -1, -1, 65, 25, -1, -1, -1, -1, -1,  0,  0, -1, -1, -1, -1, -1, -1, -1],
       [-1, -1, 39, -1, -1, -1, 84, -1, -1, 41, 72, -1, -1, -1, -1, -1,  0,  0, -1, -1, -1, -1, -1, -1],
       [-1, -1, -1, -1, 46, 40, -1, 82, -1, -1, -1, 79,  0, -1, -1, -1, -1,  0,  0, -1, -1, -1, -1, -1],
       [-1, -1, 95, 53, -1, -1, -1, -1, -1, 14, 18, -1, -1, -1, -1, -1, -1, -1,  0,  0, -1, -1, -1, -1],
       [-1, 11, 73, -1, -1, -1,  2, -1, -1, 47, -1, -1, -1, -1, -1, -1, -1, -1, -1,  0,  0, -1, -1, -1],
       [12, -1, -1, -1, 83, 24, -1, 43, -1, -1, -1, 51, -1, -1, -1, -1, -1, -1, -1, -1,  0,  0, -1, -1],
       [-1, -1, -1, -1, -1, 94, -1, 59, -1, -1, 70, 72, -1, -1, -1, -1, -1, -1, -1, -1, -1,  0,  0, -1],
       [-1, -1,  7, 65, -1, -1, -1, -1, 39, 49, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1,  0,  0],
       [43, -1, -1, -1, -1, 66, -1, 41, -1, -1, -1, 26,  7, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1,  0]
     ]}
  ],
  "X_OUTPUTS": [
    {"NAME": "out", "FORMAT": "int"}, {"NAME": "lateBits", "FORMAT": "int"},
    {"NAME": "earlyEdges", "FORMAT": "int"}, {"NAME": "lateEdges", "FORMAT": "int"}
  ],
  "X_SIZE": {"WIDTH": 576, "HEIGHT": 1}
}*/

const int BLOCK = 24;

int shiftOf(int row, int column) {
  int shift = X_CELL(base, row, column).r;
  return shift < 0 ? -1 : shift * BLOCK / 96;
}

// An edge is 8 times its check, plus its place among the bits of that check.
void main() {
  int block = X_COLUMN / BLOCK, inner = X_COLUMN % BLOCK, bitCount = 0, edgeCount = 0;
  int bits[8] = int[8](-1, -1, -1, -1, -1, -1, -1, -1), edges[8] = bits;
  for (int column = 0; block < X_ROWS(base) && column < X_COLUMNS(base); column++) {
    int shift = shiftOf(block, column);
    if (shift >= 0) bits[bitCount++] = BLOCK * column + (inner + shift) % BLOCK;
  }
  for (int row = 0; row < X_ROWS(base); row++) {
    int shift = shiftOf(row, block), place = 0;
    for (int column = 0; column < block; column++) place += int(shiftOf(row, column) >= 0);
    if (shift >= 0) edges[edgeCount++] = 8 * (BLOCK * row + (inner - shift + BLOCK) % BLOCK) + place;
  }
  gl_FragColor = ivec4(bits[0], bits[1], bits[2], bits[3]);
  lateBits = ivec4(bits[4], bits[5], bits[6], bits[7]);
  earlyEdges = ivec4(edges[0], edges[1], edges[2], edges[3]);
  lateEdges = ivec4(edges[4], edges[5], edges[6], edges[7]);
}
