; The Windows installer, for Inno Setup 6. packaging/build.py passes in the version.

[Setup]
AppName=Resample
AppVersion={#Version}
DefaultDirName={autopf}\Resample
DisableProgramGroupPage=yes
PrivilegesRequired=lowest
PrivilegesRequiredOverridesAllowed=dialog
MinVersion=10.0.17763
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
ChangesAssociations=yes
UninstallDisplayIcon={app}\resample-gui.exe
SolidCompression=yes
OutputDir=..\dist
OutputBaseFilename=resample-{#Version}-windows-setup

[InstallDelete]
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "..\dist\resample\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[UninstallDelete]
Type: filesandordirs; Name: "{app}\_internal"

[Icons]
Name: "{autoprograms}\Resample"; Filename: "{app}\resample-gui.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\.resample"; ValueType: string; ValueData: "Resample.Project"; Flags: uninsdeletevalue uninsdeletekeyifempty
Root: HKA; Subkey: "Software\Classes\Resample.Project"; ValueType: string; ValueData: "Resample project"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\Resample.Project\DefaultIcon"; ValueType: string; ValueData: "{app}\resample-gui.exe,0"
Root: HKA; Subkey: "Software\Classes\Resample.Project\shell\open\command"; ValueType: string; ValueData: """{app}\resample-gui.exe"" ""%1"""
; Offers Resample under "Open with", and leaves the default program for CSV files as it is.
Root: HKA; Subkey: "Software\Classes\.csv\OpenWithProgids"; ValueType: string; ValueName: "Resample.Table"; ValueData: ""; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\Resample.Table"; ValueType: string; ValueData: "Table of data"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\Resample.Table\shell\open\command"; ValueType: string; ValueData: """{app}\resample-gui.exe"" ""%1"""

[Run]
Filename: "{app}\resample-gui.exe"; Description: "Open Resample"; Flags: nowait postinstall skipifsilent
