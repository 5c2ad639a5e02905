//! Finds the paper's study and tables. `paper` links to them so that packages include them, but a
//! checkout on Windows may hold that link as a plain file.

fn main() {
    let folder =
        if std::path::Path::new("paper").is_dir() { "../../paper" } else { "../../../../data/paper" };
    println!("cargo::rustc-env=PAPER_FOLDER={folder}");
    println!("cargo::rerun-if-changed=build.rs");
}
