//! Which of a container's extended resources are GPUs, or accelerators of the same sort.

/// What vendors and sharing plugins call a device, after their own domain.
const DEVICE_NAMES: [&str; 10] = [
    "gpu",
    "vgpu",
    "gpu-count",
    "gpu-number",
    "vgpu-number",
    "gaudi",
    "neuron",
    "neurondevice",
    "npu",
    "tpu",
];
/// Intel names a GPU after its driver. These resources of that domain are parts of one.
const INTEL_PARTS: [&str; 3] = ["millicores", "memory.max", "tiles"];
/// The compute slices of a whole GPU under NVIDIA's MIG, on all cards but the smallest.
const MIG_SLICES: f64 = 7.0;

/// How many GPUs one unit of a resource is. A time-shared one counts in full, since the manifest
/// does not say among how many it is shared.
pub fn gpus_in(resource: &str) -> f64 {
    let Some((domain, name)) = resource.split_once('/') else {
        return 0.0;
    };
    let name = name.strip_suffix(".shared").unwrap_or(name);
    if let Some(slices) = mig_slices(name) {
        return f64::from(slices) / MIG_SLICES;
    }
    let is_device = match domain {
        "gpu.intel.com" => !INTEL_PARTS.contains(&name) && !name.ends_with("monitoring"),
        _ => DEVICE_NAMES.contains(&name) || name.starts_with("Ascend"),
    };
    if is_device { 1.0 } else { 0.0 }
}

/// The 3 of `mig-3g.20gb`.
fn mig_slices(name: &str) -> Option<u8> {
    let mut parts = name.strip_prefix("mig-")?.split('.');
    parts.find_map(|part| part.strip_suffix('g')?.parse().ok())
}
