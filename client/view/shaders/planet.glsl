// A ringed planet, low in the north: a landmark to steer by.

VARYING vec2 spot;
const vec3 TOWARD = normalize(vec3(0.62, 0.68, 0.4));

#ifdef VERTEX
layout(location = 0) in vec2 corner;

void main() {
    vec3 across = normalize(cross(TOWARD, vec3(0.25, -0.25, 1.0))), above = cross(across, TOWARD);
    spot = corner * vec2(2.2, 1.05);
    gl_Position = project(eye.xyz + (TOWARD + (across * spot.x + above * spot.y) * 0.115) * 1000.0).xyww;
}
#else
void main() {
    float radius = length(spot), globe = clamp((1.0 - radius) * 70.0, 0.0, 1.0);
    vec3 normal = vec3(spot, sqrt(max(1.0 - radius * radius, 0.0)));
    float lit = smoothstep(-0.15, 0.7, dot(normal, vec3(0.8, 0.42, 0.3)));
    float band = abs(fract((spot.y + normal.z * 0.2) * 2.3) - 0.5);
    float body = globe * (0.07 + lit * (0.42 + 0.14 * smoothstep(0.2, 0.26, band)));
    float orbit = length(spot * vec2(1.0, 4.6));
    float ring = clamp((0.42 - abs(orbit - 1.72)) * 25.0, 0.0, 1.0) * clamp(abs(orbit - 1.83) * 25.0 - 0.5, 0.0, 1.0);
    float opacity = max(body, ring * 0.42 * (spot.y > 0.0 ? 1.0 - globe : 1.0));
    pixel = vec4(vec3(1.0, 0.95, 0.9) * opacity, opacity);
}
#endif
