// The ground: coloured by height and slope, with a grain that shows speed.

VARYING vec3 world;
VARYING vec4 haze;
VARYING vec4 lie;  // steepness, sun on it, patchiness, openness to the sky
VARYING vec3 soil;

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 ground;

void main() {
    world = position;
    haze = haze_at(position);
    lie = ground;
    float altitude = (position.z - map.z) / map.w;
    soil = mix(low_ground.rgb, high_ground.rgb, smoothstep(0.0, 0.6, altitude + 0.5 * (ground.z - 0.5)));
    gl_Position = project(position);
}
#else
uniform sampler2D detail;  // clouds, facets, specks, ripples
uniform sampler2D markings;  // sunlight past structures, openness, paving

void main() {
    vec4 fine = texture(detail, world.xy * (1.0 / 27.0));
    vec3 marks = texture(markings, world.xy / map.xy).rgb;
    float edge = fine.g - 0.5, sunned = lie.y;
    float grain = 1.0 + edge * 0.14 + (fine.b - 0.5) * 0.22 + (fine.a - 0.5) * 0.1;
#ifdef RICH_DETAIL
    vec4 broad = texture(detail, world.yx * (1.0 / 310.0));
    vec4 close = texture(detail, world.yx * (1.0 / 6.5));
    grain += (close.g - 0.5) * 0.07 + (close.b - 0.5) * 0.12 + (broad.g - 0.5) * 0.09;
    edge += (broad.g - 0.5) * 0.7;
    sunned *= 1.0 - 0.4 * smoothstep(0.56, 0.66, texture(detail, (world.xy + eye.w * 5.0) / 1900.0).r);
#endif
    float worn = clamp((lie.z + edge * 0.13 + (fine.r - 0.5) * 0.2 - 0.63) * 16.0, 0.0, 1.0);
    vec3 colour = mix(soil, patch_ground.rgb, worn * 0.6);
    float bare = clamp((lie.x + edge * 0.05 - 0.5) * 30.0, 0.0, 1.0);
    float stratum = abs(fract(world.z * 0.08 + fine.r * 0.5) - 0.5);
    colour = mix(colour, rock.rgb * (0.94 + 0.14 * clamp((stratum - 0.2) * 14.0, 0.0, 1.0)), bare);
    float paved = clamp((marks.b + edge * 0.3 - 0.5) * 14.0, 0.0, 1.0);
    colour = mix(colour, mix(rock.rgb, peak.rgb, 0.36), paved);
    vec3 light = shade_colour.rgb * lie.w * marks.g + sun_colour.rgb * sunned * sunlight_at(world, marks.r);
    pixel = vec4(mix(colour * grain * light, haze.rgb, haze.a), 1.0);
}
#endif
