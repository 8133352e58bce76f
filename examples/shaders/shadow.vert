#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"
#include "box.glsl"

void main() { gl_Position = vec4(world_to_shadow(box_position()), 1); }
