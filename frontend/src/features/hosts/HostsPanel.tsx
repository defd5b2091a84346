export function HostsPanel() {
  return null;
}
