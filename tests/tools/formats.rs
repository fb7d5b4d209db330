//! Tensors to and from `.npz`, safetensors, CSV and PNG files. The usual libraries wrote those in `numpy/`.

use std::fs;
use std::path::Path;

use crate::support::{Finished, bend, repository, scratch};
use crate::{copy_of, with_numpy};

/// A copy of some bytes, with `new` written `offset` after the last place at which `mark` starts.
fn patched(bytes: &[u8], mark: &[u8], offset: usize, new: &[u8]) -> Vec<u8> {
    let start = bytes.windows(mark.len()).rposition(|window| window == mark).unwrap() + offset;
    [&bytes[..start], new, &bytes[start + new.len()..]].concat()
}

fn add_damaged_files(folder: &Path) {
    let [npz, model, png] =
        ["archive.npz", "model.safetensors", "deep.png"].map(|it| fs::read(folder.join(it)).unwrap());
    let mut vast = Vec::new();
    let mut writer = png::Encoder::new(&mut vast, 50_000, 50_000).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0x78, 0x9C]).unwrap();
    drop(writer);
    // In the directory of a zip archive, a member's expanded size comes 22 bytes before its name.
    let directory = npz.windows(8).rposition(|name| name == b"mask.npy").unwrap();
    let files = [
        ("cut.npz", npz[..npz.len() / 2].into()),
        ("flipped.npz", patched(&npz, b"\n\x01\0PK", 2, &[1])),
        ("bomb.npz", [&npz[..directory - 22], &(3u32 << 30).to_le_bytes(), &npz[directory - 18..]].concat()),
        ("cut.safetensors", model[..model.len() - 1].into()),
        ("long.safetensors", [&99_999_999u64.to_le_bytes(), &model[8..]].concat()),
        ("lying.safetensors", patched(&model, b"[1,2]", 0, b"[9,9]")),
        ("pointer.safetensors", b"version 1 of a pointer".into()),
        ("cut.png", png[..png.len() - 20].into()),
        ("bomb.png", vast),
    ];
    files.into_iter().for_each(|(name, bytes): (_, Vec<u8>)| fs::write(folder.join(name), bytes).unwrap());
}

#[test]
fn each_format_is_read_and_written() {
    let program = repository().join("tests/tools/formats.bend");
    let folder = copy_of("tests/tools/numpy");
    add_damaged_files(folder.path());
    let finished = Finished::of(bend("run-rs --stats").arg(&program).current_dir(&folder));
    finished.assert_promised(&fs::read_to_string(&program).unwrap(), "run-rs");
    let script = "import json
m = (1000 * np.arange(3)[:, None] + np.arange(2)).astype('u2')
wanted = dict(m=m.T, large=np.arange(100000, dtype='f4') / 8, none=np.zeros(0, 'i8'))
model = open('out.safetensors', 'rb').read()
start = 8 + int.from_bytes(model[:8], 'little')
for name, entry in json.loads(model[8:start]).items():
    dtype, (first, end) = entry['dtype'][0].lower() + str(int(entry['dtype'][1:]) // 8), entry['data_offsets']
    for found in np.frombuffer(model[start + first:start + end], dtype).reshape(entry['shape']), np.load('out.npz')[name]:
        np.testing.assert_array_equal(found, wanted[name], strict=True)
np.testing.assert_array_equal(np.load('out.npy'), m[1:], strict=True)
np.testing.assert_array_equal(np.load('mask.npy'), m > 1000, strict=True)
np.testing.assert_array_equal(np.loadtxt('out.csv', delimiter=',', skiprows=1), m / 3)";
    with_numpy(folder.path(), script);
}

#[test]
fn a_tensor_that_an_archive_cannot_give_stops_the_run_at_the_call() {
    let program = "import Base
@kernel
def main() -> IO(Unit):
  archive <- IO.try(Safetensors.read_all(F32.dtype(), \"tests/tools/numpy/model.safetensors\"))
  arguments <- IO.args()
  for name in List.tail(arguments):
    cells: &Slice<F32> = Archive.get(archive, name)
    IO.print(show(cells))";
    let program = scratch("archive.bend", program);
    let stops = [
        ("y", "there is no tensor named `y`"),
        ("x", "`x`: expected rank 1, found the shape [1, 2]"),
        ("tenth", "`tenth`: expected cells of F32 (NumPy's f4), found F64 (NumPy's f8), whose 0.1 would change"),
    ];
    for (name, words) in stops {
        let Finished { status, stdout, stderr } = Finished::of(bend("run-rs").arg(&program).args(["labels", name]));
        assert_eq!((status, &*stdout), (Some(1), "[3, -1]\n"), "{stderr}");
        assert!(stderr.contains(&format!("model.safetensors: {words}, at {}:7:", program.display())), "{stderr}");
    }
}
