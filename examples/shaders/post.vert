#version 450

layout(location = 0) out vec2 screen;

// One triangle that covers the window.
void main() {
  screen = vec2(gl_VertexIndex & 2, gl_VertexIndex << 1 & 2) * 2 - 1;
  gl_Position = vec4(screen, 0, 1);
}
