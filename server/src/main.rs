fn main() -> std::process::ExitCode {
    roo_ls::run()
}
