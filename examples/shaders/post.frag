#version 450

layout(binding = 1) uniform sampler2D scene;

layout(location = 0) in vec2 screen;
layout(location = 0) out vec4 color;

// Puts the sky behind the scene, darkens the corners, and maps the light to the display's range.
void main() {
  vec4 lit = texelFetch(scene, ivec2(gl_FragCoord.xy), 0);
  float low = 0.5 + 0.5 * screen.y;
  vec3 sky = mix(vec3(0.03, 0.05, 0.16), vec3(0.75, 0.26, 0.16), low * low);
  vec3 light = (lit.rgb + sky * (1 - lit.a)) * (1 - 0.22 * dot(screen, screen));
  color = vec4(sqrt(light / (light + 0.8)), 1);
}
