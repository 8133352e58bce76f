#version 450
// Added to the target, so that the picture shows how often each pixel was drawn.
layout(location = 0) out vec4 colour;
void main() { colour = vec4(1.0 / 255.0); }
