// The sky behind everything: a gradient, the sun and one sheet of cloud.

VARYING vec3 ray;

#ifdef VERTEX
layout(location = 0) in vec2 corner;

void main() {
    ray = forward.xyz + right.xyz * right.w * corner.x + up.xyz * up.w * corner.y;
    gl_Position = vec4(corner, 1.0, 1.0);
}
#else
uniform sampler2D detail;

void main() {
    vec3 direction = ray * inversesqrt(dot(ray, ray));
    float rise = max(direction.z, 0.0), low = 1.0 - rise;
    low *= low;
    vec3 colour = mix(zenith_colour.rgb, horizon_colour(direction), low * (0.45 + 0.55 * low));
    float from_sun = 1.0 - dot(direction, sun.xyz);
    vec2 sheet = direction.xy / (rise + 0.16) * vec2(0.11, 0.125) + eye.w * 0.0006;
    float cloud = textureLod(detail, sheet, 0.0).r - 0.6;
#ifdef RICH_DETAIL
    cloud += (textureLod(detail, sheet * 5.3, 0.0).r - 0.5) * 0.13;
#endif
    float cover = clamp(cloud * 26.0, 0.0, 1.0) * min(rise * 5.0, 0.85);
    vec3 belly = mix(haze_colour.rgb, shade_colour.rgb, 0.22);
    vec3 lit = min(sun_colour.rgb + shade_colour.rgb * vec3(0.7, 0.75, 0.8), vec3(1.0, 0.98, 0.95));
    colour = mix(colour, mix(lit, belly, clamp(cloud * 7.0 - 0.35, 0.0, 1.0)), cover);
    colour += sun_colour.rgb * (0.004 / (from_sun + 0.0045)) + clamp((0.0007 - from_sun) * 9000.0, 0.0, 1.0);
    pixel = vec4(colour, 1.0);
}
#endif
