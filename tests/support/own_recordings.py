"""Clients that record their own matches, on the virtual network."""

from jetfall.client.recording.deciding_moment import MomentKeeper
from jetfall.client.recording.recorder import ClientRecorder
from jetfall.client.recording.samples import Sampler
from jetfall.shared.recording.reader import Recording


class OwnRecording:
    """Does for a headless client what `LiveMatch` does for the window."""

    def __init__(self, peer, folder, fps=60):
        self.folder, self.recorder, self.moments = folder, ClientRecorder(folder), MomentKeeper()
        self.follow(peer, fps)

    def follow(self, peer, fps=60):
        sampler = Sampler(peer.core)

        def draw(peer, scene):
            while peer.core.inbox:
                sampler.note(peer.core.inbox.popleft())
            if sample := sampler.take(scene, peer.controls):
                self.moments.add(sample)
                self.recorder.writer.wait_for_room()
                self.recorder.add(sample)

        peer.draw_frames(fps, draw)

    def finish(self):
        self.recorder.close()
        recordings = map(Recording, self.folder.glob("*.jfr"))
        return sorted(recordings, key=lambda recording: recording.first_tick)
